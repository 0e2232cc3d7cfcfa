package survival

import (
	"flag"
	"math/rand/v2"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"gomon/internal/must"
	"gomon/monitor/prof"
	"gomon/workloads/internal/keepers"
	"gomon/workloads/mpitest"
)

var kills = flag.Int("kills", 4, "how many jobs to strike at random on each MPI")

// target is a job under fire. Two threads and a timer all end phases, so many kills fall in a flush.
type target struct {
	job    mpitest.Job
	pid    int
	finish func() *mpitest.Result
	random *rand.Rand
}

func TestRandomKills(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	strikes := []struct {
		name, env string
		strike    func(*testing.T, target)
	}{
		{"rank", "GOMON_KEEPER=1", killRank},
		{"keeper", "GOMON_KEEPER=1", killKeepers},
		{"both", "GOMON_KEEPER=1", killBoth},
		{"rank with no keeper", "GOMON_KEEPER=0", killLoneRank},
	}
	mpitest.ForEachOf(t, mpitest.Debian(), func(t *testing.T, mpi *mpitest.MPI) {
		for i := range *kills {
			c := strikes[i%len(strikes)]
			t.Run(c.name, func(t *testing.T) {
				job := victimJob(t, mpi, 1, "busy", "GOMON_INTERVAL=10ms", c.env)
				finish := start(t, job)
				c.strike(t, target{job, int(waitForRank(t, job.Dir, 0).PID), finish, random})
			})
		}
	})
}

func (v target) wait() { time.Sleep(time.Duration(v.random.IntN(60_000)) * time.Microsecond) }

func killRank(t *testing.T, v target) {
	k := keeperOf(t, v.job)
	v.wait()
	must.Succeed(t, syscall.Kill(v.pid, syscall.SIGKILL))
	result := v.finish()
	waitFor(t, k.hasEnded)
	expectRun(t, result, 2, prof.CutShort)
}

// Each keeper but the first is one that the rank has started in the place of the last.
func killKeepers(t *testing.T, v target) {
	for range 3 {
		var keepers []keeper
		waitFor(t, func() bool { keepers = keepersOf(v.job.Dir); return keepers != nil })
		v.wait()
		keepers[0].kill(t)
	}
	goOn(t, v.job)
	result := v.finish()
	expectQuietEnd(t, result)
	keepers.Outlast(t, v.job.Dir)
	expectRun(t, result, 0, 0)
	result.Phase(t, "prof/output").ExpectSumOf(t, result.NumberedPhases(t, "prof/phase_"))
}

// A batch system does this. The keeper is stopped first, so that the rank does not start another.
func killBoth(t *testing.T, v target) {
	k := keeperOf(t, v.job)
	v.wait()
	k.signal(t, syscall.SIGSTOP)
	must.Succeed(t, syscall.Kill(v.pid, syscall.SIGKILL))
	k.kill(t)
	result := v.finish()
	result.Monagg(t, "recover", "prof")
	expectRun(t, result, 2, prof.CutShort)
}

func killLoneRank(t *testing.T, v target) {
	v.wait()
	must.Succeed(t, syscall.Kill(v.pid, syscall.SIGKILL))
	result := v.finish()
	if left := glob(v.job.Dir, "prof/.*"); left != nil {
		t.Errorf("the rank left %q", left)
	}
	result.Monagg(t, "recover", "prof")
	expectRun(t, result, 2, prof.CutShort)
}

// expectRun checks that there are whole profiles and nothing else, that the run
// lacks at most so many messages, and that no phase repeats another's.
func expectRun(t *testing.T, result *mpitest.Result, mayLack uint64, flags prof.Flags) {
	t.Helper()
	for _, path := range glob(result.Dir, "prof/*") {
		if _, err := prof.ReadFile(path); err != nil || filepath.Ext(path) != ".prof" {
			t.Errorf("%s is left: %v", path, err)
		}
	}
	sent := func(phase mpitest.Phase) prof.Volume { return phase.Counts("E")[mpitest.Pair{Letter: 'E'}] }
	whole, l := result.Phase(t, "prof/output"), readLedger(result.Dir, 0)
	got, begun := sent(whole), uint64(l.Begun[0]+l.Begun[1])
	if got.Msgs > begun || got.Msgs+mayLack < begun || got.Bytes != 8*got.Msgs || whole[0].Phase.Flags != flags {
		t.Errorf("the run has %d bytes in %d messages and flags %b; 2 threads began %d", got.Bytes, got.Msgs, whole[0].Phase.Flags, begun)
	}
	inPhases := uint64(0)
	for _, phase := range result.NumberedPhases(t, "prof/phase_") {
		v := sent(phase)
		if inPhases += v.Msgs; v.Bytes != 8*v.Msgs || inPhases > got.Msgs {
			t.Errorf("phase %d has %+v, which makes %d messages of %d", phase[0].Phase.Index, v, inPhases, got.Msgs)
		}
	}
}
