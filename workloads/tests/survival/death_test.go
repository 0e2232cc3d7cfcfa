package survival

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"gomon/monitor/prof"
	"gomon/workloads/mpitest"
)

var kills = flag.Int("kills", 4, "how many jobs to kill at random on each MPI")

// ledger is what testdata/victim.c keeps in a mapped file.
type ledger struct {
	PID, Parent int64
	Begun       [2]int64
}

func readLedger(dir string, rank int) (l ledger) {
	data, _ := os.ReadFile(filepath.Join(dir, fmt.Sprint("ledger.", rank)))
	_, _ = binary.Decode(data, binary.LittleEndian, &l) // it stays zero until the rank has made it
	return l
}

func waitForRank(t *testing.T, dir string, rank int) ledger {
	t.Helper()
	waitFor(t, func() bool { return readLedger(dir, rank).PID != 0 })
	return readLedger(dir, rank)
}

func victimJob(t *testing.T, mpi *mpitest.MPI, ranks int, how string) mpitest.Job {
	t.Helper()
	return mpitest.Job{MPI: mpi, Ranks: ranks, Args: []string{mpitest.Compile(t, mpi, "testdata/victim.c", "-pthread"), how},
		Dir: t.TempDir(), MayFail: true}
}

func TestDeathLosesNothing(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		for _, death := range []struct {
			name, how string
			strike    func(rank ledger) error
		}{
			{"MPI_Abort", "abort", nil},
			{"SIGSEGV", "crash", nil},
			{"SIGKILL", "hang", func(rank ledger) error { return syscall.Kill(int(rank.PID), syscall.SIGKILL) }},
			{"SIGTERM to the launcher", "hang", func(rank ledger) error { return syscall.Kill(launcherOf(rank), syscall.SIGTERM) }},
		} {
			t.Run(death.name, func(t *testing.T) {
				job := victimJob(t, mpi, 3, death.how)
				finish := start(t, job)
				if death.strike != nil {
					must(t, death.strike(waitForRank(t, job.Dir, 0)))
				}
				result := finish()
				result.Monagg(t, "recover", "prof")
				phase := result.Phase(t, "prof/output")
				phase.ExpectRows(t, "E 0 1 800 100; E 1 2 800 100; E 2 0 800 100")
				if phase[0].Phase.Flags != prof.CutShort {
					t.Errorf("flags %b, want cut-short", phase[0].Phase.Flags)
				}
			})
		}
	})
}

// launcherOf climbs from a rank to the process that this test started.
func launcherOf(rank ledger) int {
	for pid := int(rank.Parent); ; {
		var parent int
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if _, err := fmt.Sscanf(string(stat), "%d %s %s %d", new(int), new(string), new(string), &parent); err != nil {
			panic(fmt.Sprintf("process %d does not descend from the test: %v", rank.PID, err))
		}
		if parent == os.Getpid() {
			return pid
		}
		pid = parent
	}
}

// Phases follow each other as fast as they may, so many kills fall in a flush.
func TestRandomKills(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		drafts := 0
		for range *kills {
			job := victimJob(t, mpi, 1, "endless")
			job.Env = []string{"GOMON_INTERVAL=10ms", "OMPI_MCA_odls_base_sigkill_timeout=0"}
			finish := start(t, job)
			pid := waitForRank(t, job.Dir, 0).PID
			time.Sleep(time.Duration(random.IntN(60_000)) * time.Microsecond)
			if random.IntN(2) == 0 {
				waitForDraft(filepath.Join(job.Dir, "prof"))
			}
			must(t, syscall.Kill(int(pid), syscall.SIGKILL))
			result := finish()
			drafts += len(glob(job.Dir, "prof/.gomon-*"))

			for _, path := range glob(job.Dir, "prof/*.prof") {
				_, err := prof.ReadFile(path)
				must(t, err)
			}
			result.Monagg(t, "recover", "prof")
			got, l := result.Phase(t, "prof/output").Counts("E")[mpitest.Pair{Letter: 'E'}], readLedger(job.Dir, 0)
			if begun := uint64(l.Begun[0] + l.Begun[1]); got.Msgs > begun || got.Msgs+2 < begun || got.Bytes != 8*got.Msgs {
				t.Errorf("recovered %d bytes in %d messages, of %d begun by 2 threads", got.Bytes, got.Msgs, begun)
			}
		}
		t.Logf("%d of %d kills interrupted the writing of a file", drafts, *kills)
	})
}

// waitForDraft returns, if it is quick enough, while the rank is writing a file.
func waitForDraft(dir string) {
	for end := time.Now().Add(50 * time.Millisecond); time.Now().Before(end); {
		if glob(dir, ".gomon-*") != nil {
			return
		}
	}
}
