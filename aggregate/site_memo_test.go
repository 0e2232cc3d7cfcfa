package aggregate

import (
	"math/rand/v2"
	"testing"

	"gomon/monitor/prof"
)

func TestSiteMemoTellsSimilarRanksApart(t *testing.T) {
	r, asked := rand.New(rand.NewPCG(1, 0)), map[Site]int{}
	memo := NewSiteMemo(func(s Site) Site { asked[s]++; return s })
	for range 2000 {
		timing := &prof.Timing{Objects: []prof.Object{{Path: "a"}, {Path: []string{"b", "c"}[r.IntN(2)]}}}
		for range r.IntN(3) {
			timing.Sites = append(timing.Sites, prof.Site{Function: []string{"MPI_Send", "MPI_Recv"}[r.IntN(2)],
				Address: prof.Address{Object: r.Int32N(3) - 1, Offset: r.Uint64N(2)}})
		}
		sites := memo.Of(timing)
		if len(sites) != len(timing.Sites) {
			t.Fatalf("%d values for %d sites", len(sites), len(timing.Sites))
		}
		for i, site := range sites {
			if want := SiteOf(timing, i); site != want || asked[site] != 1 {
				t.Fatalf("got %v, worked out %d times; want %v, once", site, asked[site], want)
			}
		}
	}
}
