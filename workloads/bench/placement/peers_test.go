package main

import (
	"testing"

	"gomon/workloads/mpitest"
)

// The peers read monagg's graphs, whose byte counts are far beyond their 32 bits.
func TestNoWorseThanPeers(t *testing.T) {
	for _, j := range []job{
		{name: "torus", ranks: 512, perNode: 64, pattern: torus},
		{name: "mesh", ranks: 480, perNode: 24, pattern: mesh(2)},
		{name: "teams", ranks: 384, perNode: 32, pattern: teams},
	} {
		r, err := j.compare(t.Context(), mpitest.Monagg(t), "")
		if err != nil {
			t.Fatal(err)
		}
		if r.lost() {
			t.Errorf("%s: a peer does better: %+v", j.name, r)
		}
		if max(r.metis, r.scotch) > 1.6*r.ours {
			t.Errorf("%s: a peer is so far off that it must have misread the graph: %+v", j.name, r)
		}
	}
}
