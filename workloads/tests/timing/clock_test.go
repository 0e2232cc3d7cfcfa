package timing

import (
	"slices"
	"testing"
	"time"

	"gomon/internal/must"
	"gomon/monitor/prof"
	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

// slack is for the moments between gomon's clock and the program's, in which a rank can lose its core.
const slack = 50 * time.Millisecond

func withAndWithoutKeeper(t *testing.T, test func(t *testing.T, mpi *mpitest.MPI, keeper string)) {
	t.Helper()
	mpitest.ForEachOf(t, mpitest.Debian(), func(t *testing.T, mpi *mpitest.MPI) {
		for _, keeper := range []string{"GOMON_KEEPER=1", "GOMON_KEEPER=0"} {
			t.Run(keeper, func(t *testing.T) { test(t, mpi, keeper) })
		}
	})
}

// runToProfiles also turns into profiles the raw counters that a job with no keeper leaves.
func runToProfiles(t *testing.T, job mpitest.Job) *mpitest.Result {
	t.Helper()
	result := mpitest.Run(t, job)
	if slices.Contains(job.Env, "GOMON_KEEPER=0") {
		result.Monagg(t, "recover", "prof")
	}
	return result
}

// timeLongCalls runs a job, and checks rank 0's time in a function to within 5% of its own clock.
// A rank that loses its core between that clock and gomon's makes the time fall short by chance,
// so such a run is tried again. A fault falls short every time.
func timeLongCalls(t *testing.T, job mpitest.Job, function string) *mpitest.Result {
	t.Helper()
	for attempt := 1; ; attempt++ {
		result := runToProfiles(t, job)
		got, want := byFunction(firstRank(t, result))[function].time, ownClock(result)[function]
		if got >= want-want/50 || attempt == 3 {
			expectNear(t, function, got, want, want/20)
			return result
		}
		t.Logf("%s is only %v of %v; trying again", function, got, want)
		job.Dir = t.TempDir()
	}
}

func TestLongCalls(t *testing.T) {
	withAndWithoutKeeper(t, func(t *testing.T, mpi *mpitest.MPI, keeper string) {
		result := timeLongCalls(t, newJob(t, mpi, 2, "clock", "long", keeper), "MPI_Recv")
		timing, own := firstRank(t, result), ownClock(result)
		expectNear(t, "time in MPI", timing.MPI, own["MPI_Recv"], own["MPI_Recv"]/20)
		expectNear(t, "wall time", timing.Wall, own["wall"], 10*slack) // it includes the keeper's start
	})
}

// expectEstimate checks that a function's time is given as an estimate, and that its margin holds.
func expectEstimate(t *testing.T, result *mpitest.Result, function string, unseen time.Duration) {
	t.Helper()
	timing := firstRank(t, result)
	got := byFunction(timing)[function]
	margin := prof.Margin(got.variance, timing.Wall)
	off := got.time - ownClock(result)[function]
	t.Logf("off by %v, margin %v, wall %v, %d calls", off, margin, timing.Wall, got.calls)
	if margin == 0 || off > margin || off < -margin-unseen {
		t.Errorf("%s is off by %v, with a margin of %v", function, off, margin)
	}
}

func TestShortCalls(t *testing.T) {
	withAndWithoutKeeper(t, func(t *testing.T, mpi *mpitest.MPI, keeper string) {
		result := runToProfiles(t, newJob(t, mpi, 1, "clock", "short", keeper))
		own, got := ownClock(result), byFunction(firstRank(t, result))["MPI_Allreduce"]
		// The program's clock also has the wrapper's own time, which is longer without a keeper.
		wrapper := 150 * time.Nanosecond
		if keeper == "GOMON_KEEPER=1" {
			wrapper = 30 * time.Nanosecond
			// On a crowded machine few ticks stand for much time, and the margin says so.
			expectNear(t, "MPI_Allreduce", got.time, own["MPI_Allreduce"], max(own["wall"]*3/100, prof.Margin(got.variance, own["wall"])))
		}
		expectEstimate(t, result, "MPI_Allreduce", time.Duration(got.calls)*wrapper)
	})
}

func TestRareLongCallsAmongShortOnes(t *testing.T) {
	withAndWithoutKeeper(t, func(t *testing.T, mpi *mpitest.MPI, keeper string) {
		result := timeLongCalls(t, newJob(t, mpi, 2, "clock", "rare", keeper), "MPI_Recv")
		expectEstimate(t, result, "MPI_Recv", 0)
	})
}

func TestThreads(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Debian(), func(t *testing.T, mpi *mpitest.MPI) {
		result := timeLongCalls(t, newJob(t, mpi, 2, "clock", "threads"), "MPI_Recv")
		timing, most := firstRank(t, result), ownClock(result)["most"]
		expectNear(t, "time in MPI", timing.MPI, most, most/20)
		if calls := byFunction(timing)["MPI_Recv"].calls; timing.Threads < 2 || calls != 40 {
			t.Errorf("%d threads made %d receives, want at least 2 and 40", timing.Threads, calls)
		}
	})
}

func TestCallbackIsCountedOnce(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Debian(), func(t *testing.T, mpi *mpitest.MPI) {
		result := timeLongCalls(t, newJob(t, mpi, 2, "clock", "callback"), "MPI_Wait")
		own := ownClock(result)
		expectNear(t, "time in MPI", firstRank(t, result).MPI, own["MPI_Wait"]+own["MPI_Recv"], own["wall"]/20)
	})
}

func TestPause(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Debian(), func(t *testing.T, mpi *mpitest.MPI) {
		result := timeLongCalls(t, newJob(t, mpi, 2, "clock", "pause"), "MPI_Recv")
		if calls := byFunction(firstRank(t, result))["MPI_Recv"].calls; calls != 2 {
			t.Errorf("%d receives, want the 2 outside the pause", calls)
		}
	})
}

func TestPauseDuringAnotherThreadsCall(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Only(launch.OpenMPI), func(t *testing.T, mpi *mpitest.MPI) {
		result := mpitest.Run(t, newJob(t, mpi, 1, "clock", "pause-from-threads"))
		// The receive that each pause overtakes may count.
		if calls := byFunction(firstRank(t, result))["MPI_Recv"].calls; calls < 50*100 || calls > 50*101 {
			t.Errorf("%d receives, want the 5,000 outside the pauses and at most 50 more", calls)
		}
	})
}

func TestWaitInFinalizeIsNoComputation(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Debian(), func(t *testing.T, mpi *mpitest.MPI) {
		for _, how := range []string{"callback-at-end", "paused-at-end"} {
			result := mpitest.Run(t, newJob(t, mpi, 2, "clock", how))
			expectNear(t, how+": wall time", firstRank(t, result).Wall, ownClock(result)["wall"], 10*slack)
		}
	})
}

func TestPhasesDuringALongCall(t *testing.T) {
	withAndWithoutKeeper(t, func(t *testing.T, mpi *mpitest.MPI, keeper string) {
		result := timeLongCalls(t, newJob(t, mpi, 2, "clock", "one", keeper, "GOMON_INTERVAL=0.1"), "MPI_Recv")
		if busy := expectPhasesAddUp(t, result); busy < 3 {
			t.Errorf("a call of 0.7 s fills %d phases of 0.1 s", busy)
		}
	})
}

// expectPhasesAddUp returns how many phases rank 0 spent mostly in MPI.
func expectPhasesAddUp(t *testing.T, result *mpitest.Result) (busy int) {
	t.Helper()
	var wall, inMPI, receiving time.Duration
	var calls uint64
	// Only rank 0's, since a timed phase can begin between the ends of two ranks.
	for _, path := range glob(result.Dir, "prof/phase_*.0.prof") {
		phase, err := prof.ReadFile(path)
		must.Succeed(t, err)
		timing := phase[0].Timing
		receives := byFunction(timing)["MPI_Recv"]
		if timing.MPI > timing.Wall || receives.time > timing.Wall+slack {
			t.Errorf("phase %d has %v in MPI and %v in receives, of %v", phase[0].Phase.Index, timing.MPI, receives.time, timing.Wall)
		}
		if timing.MPI > timing.Wall/2 {
			busy++
		}
		wall, inMPI, receiving, calls = wall+timing.Wall, inMPI+timing.MPI, receiving+receives.time, calls+receives.calls
	}
	whole := firstRank(t, result)
	receives := byFunction(whole)["MPI_Recv"]
	expectNear(t, "the phases' wall time", wall, whole.Wall, slack)
	expectNear(t, "the phases' time in MPI", inMPI, whole.MPI, slack)
	expectNear(t, "the phases' time in receives", receiving, receives.time, receives.time/100)
	if calls != receives.calls {
		t.Errorf("the phases have %d receives, and the run %d", calls, receives.calls)
	}
	return busy
}
