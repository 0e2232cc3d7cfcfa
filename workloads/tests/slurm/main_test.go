//go:build slurm

package slurm

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gomon/aggregate/load"
	"gomon/monitor/prof"
	"gomon/workloads/internal/slurmtest"
	"gomon/workloads/mpitest"
)

func TestMain(m *testing.M) { slurmtest.Main(m) }

const (
	preload    = "LD_PRELOAD=" + slurmtest.Library + " "
	sixRanks   = "--nodes 3 --ntasks 6 --ntasks-per-node 2"
	twoPerNode = "node1 node1 node2 node2 node3 node3"
)

// withRing starts a session whose ./app is the ring of the tests without Slurm.
func withRing(t *testing.T, mpi *mpitest.MPI) *slurmtest.Session {
	t.Helper()
	s := slurmtest.Login(t, slurmtest.Alice)
	s.Build(mpi, "../cluster/testdata/ring.c")
	return s
}

// withRounds starts a session whose ./app runs until it is ended.
func withRounds(t *testing.T, mpi *mpitest.MPI) *slurmtest.Session {
	t.Helper()
	s := slurmtest.Login(t, slurmtest.Bob)
	s.Build(mpi, "testdata/rounds.c")
	return s
}

// profilesIn reads a folder as monagg does.
func profilesIn(t *testing.T, dir string) (phase mpitest.Phase) {
	t.Helper()
	profiles, err := load.Loader{Warn: t.Logf}.Profiles([]string{dir})
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range profiles {
		phase = append(phase, p.Profile)
	}
	slices.SortStableFunc(phase, func(a, b *prof.Profile) int { return a.Rank - b.Rank })
	return phase
}

// ringOf is what the ring sends.
func ringOf(ranks int) mpitest.Counts {
	counts := mpitest.Counts{}
	for rank := range ranks {
		counts.Add('E', rank, (rank+1)%ranks, 1000*uint64(rank+1), 10)
		for peer := range ranks {
			if peer != rank {
				counts.Add('C', rank, peer, 8, 1)
			}
		}
	}
	return counts
}

func expectHosts(t *testing.T, phase mpitest.Phase, want string) {
	t.Helper()
	var hosts []string
	for _, p := range phase {
		hosts = append(hosts, p.Run.Host)
	}
	if got := strings.Join(hosts, " "); got != want {
		t.Errorf("the ranks ran on %s, want %s", got, want)
	}
}

func contains(t *testing.T, text string, parts ...any) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, fmt.Sprint(part)) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
