package timing

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gomon/monitor/prof"
	"gomon/workloads/mpitest"
)

func TestMain(m *testing.M) { mpitest.Main(m) }

// newJob runs a program of testdata with one argument.
func newJob(t *testing.T, mpi *mpitest.MPI, ranks int, program, how string, env ...string) mpitest.Job {
	t.Helper()
	// GCC takes MPICH's MPI_STATUSES_IGNORE for an array with no room.
	path := mpitest.Compile(t, mpi, "testdata/"+program+".c", "-pthread", "-Wno-stringop-overflow")
	return mpitest.Job{MPI: mpi, Ranks: ranks, Args: []string{path, how}, Env: env, Dir: t.TempDir()}
}

// ownClock returns what rank 0 reported, by name.
func ownClock(result *mpitest.Result) map[string]time.Duration { return clockOf(result, "0") }

func clockOf(result *mpitest.Result, rank string) map[string]time.Duration {
	times := map[string]time.Duration{}
	for line := range strings.Lines(result.Stdout) {
		var name string
		var ns time.Duration
		if _, err := fmt.Sscanf(line, rank+" %s %d", &name, &ns); err == nil {
			times[name] = ns
		}
	}
	return times
}

// firstRank returns the whole run's timing of rank 0.
func firstRank(t *testing.T, result *mpitest.Result) *prof.Timing {
	t.Helper()
	timing := result.Phase(t, "prof/output")[0].Timing
	if timing == nil {
		t.Fatalf("the profile has no times\n%s", result.Stderr)
	}
	return timing
}

// total is the sum of a function's sites.
type total struct {
	calls, bytes uint64
	time         time.Duration
	variance     float64
}

func byFunction(timing *prof.Timing) map[string]total {
	totals := map[string]total{}
	for _, s := range timing.Sites {
		sum := totals[s.Function]
		totals[s.Function] = total{sum.calls + s.Calls, sum.bytes + s.Bytes, sum.time + s.Time, sum.variance + float64(s.Deviation)*float64(s.Deviation)}
	}
	return totals
}

func expectNear(t *testing.T, what string, got, want, tolerance time.Duration) {
	t.Helper()
	t.Logf("%s: %v for %v (%+.2f%%)", what, got, want, 100*float64(got-want)/float64(want))
	if want <= 0 || (got-want).Abs() > tolerance {
		t.Errorf("%s is %v, want %v within %v", what, got, want, tolerance)
	}
}
