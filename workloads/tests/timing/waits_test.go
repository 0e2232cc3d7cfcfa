package timing

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gomon/aggregate"
	"gomon/internal/must"
	"gomon/monitor/prof"
	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

func TestLateRankIsBlamed(t *testing.T) {
	const late, ways = 2, 18
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		for _, comm := range []string{"world", "reversed"} {
			result := mpitest.Run(t, newJob(t, mpi, 3, "late", comm))
			runs, err := aggregate.Loader{Warn: t.Errorf}.Load([]string{filepath.Join(result.Dir, "prof")})
			must.Succeed(t, err)
			checked, delays := 0, clockOf(result, "1")
			for label, waited := range ownClock(result) {
				number, name, _ := strings.Cut(label, ":")
				if name == "-" {
					continue
				}
				index, err := strconv.Atoi(number)
				must.Succeed(t, err)
				phase, blamed := runs[0].Phases[index-1], late
				if name == "chain()" {
					blamed = 1
					if roots := phase.Roots(); len(roots) == 0 || roots[0].Rank != late {
						t.Errorf("%s: the chain has the roots %+v, want rank %d", comm, roots, late)
					}
				}
				var laid time.Duration
				for _, w := range phase.Waits() {
					if w.Rank == 0 && w.Peer == blamed && w.Function != "MPI_Send" {
						laid += w.Time
					}
				}
				share := float64(laid) / float64(waited)
				t.Logf("%s %s: %.1f%%", comm, name, 100*share)
				if laid < (waited-delays[label])*3/4 || share > 1.05 {
					t.Errorf("%s %s: %v of %v is laid to rank %d: %+v", comm, name, laid, waited, blamed, phase.Waits())
				}
				checked++
			}
			if checked != ways {
				t.Errorf("%d ways of waiting, want %d", checked, ways)
			}
		}
	})
}

// The ring is 0 to 4, so ranks 0 and 2 wait for the late rank 1, and ranks 4 and 3 for those.
func TestWaitallIsBlamedAlongTheRing(t *testing.T) {
	towardsLate := map[int]int{0: 1, 2: 1, 3: 2, 4: 0}
	mpitest.ForEachOf(t, mpitest.Only(launch.OpenMPI, launch.OpenMPI5), func(t *testing.T, mpi *mpitest.MPI) {
		for _, how := range []string{"steady", "many"} {
			var led, all time.Duration
			waits := wholeRun(t, mpitest.Run(t, newJob(t, mpi, 5, "halo", how))).Waits()
			for _, w := range waits {
				if next, isWaiter := towardsLate[w.Rank]; isWaiter {
					if all += w.Time; w.Peer == next {
						led += w.Time
					}
				}
			}
			t.Logf("%s: %.1f%%", how, 100*float64(led)/float64(all))
			if led == 0 || led < all*9/10 {
				t.Errorf("%s: %v of %v leads to rank 1: %+v", how, led, all, waits)
			}
		}
	})
}

func TestWaitallRecordsItsPeers(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		for _, how := range []string{"rotating", "many"} {
			waits := firstRank(t, mpitest.Run(t, newJob(t, mpi, 3, "halo", how))).Waits
			if len(waits) != 1 {
				t.Fatalf("%s: rank 0 has the waits %+v", how, waits)
			}
			want := []prof.Candidate{{Peer: 1, Time: waits[0].Time}, {Peer: 2, Time: waits[0].Time}}
			// Among a hundred requests, one may displace the note of another.
			named := slices.DeleteFunc(slices.Clone(waits[0].Candidates), func(c prof.Candidate) bool { return how == "many" && c.Peer == prof.UnknownPeer })
			if waits[0].Peer != prof.UnknownPeer || !slices.Equal(named, want) {
				t.Errorf("%s: rank 0 has the wait %+v, want the candidates %+v", how, waits[0], want)
			}
		}
	})
}

func wholeRun(t *testing.T, result *mpitest.Result) *aggregate.Phase {
	t.Helper()
	runs, err := aggregate.Loader{Warn: t.Errorf}.Load([]string{filepath.Join(result.Dir, "prof")})
	must.Succeed(t, err)
	return runs[0].Whole
}
