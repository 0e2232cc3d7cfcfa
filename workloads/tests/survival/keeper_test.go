package survival

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"gomon/internal/must"
	"gomon/workloads/internal/keepers"
	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

// expectWaiter checks the profiles of "victim wait" on two ranks.
func expectWaiter(t *testing.T, result *mpitest.Result) {
	t.Helper()
	expectQuietEnd(t, result)
	result.Phase(t, "prof/phase_1").ExpectRows(t, "E 0 1 800 100; E 1 0 800 100")
	result.Phase(t, "prof/phase_2").ExpectRows(t, "E 0 1 800 100; E 1 0 800 100")
	result.Phase(t, "prof/output").ExpectRows(t, "E 0 1 1600 200; E 1 0 1600 200")
}

func TestEachJobHasOneKeeperWhichEndsWithIt(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Debian(), func(t *testing.T, mpi *mpitest.MPI) {
		first, second := victimJob(t, mpi, 2, "wait"), victimJob(t, mpi, 2, "wait")
		finishFirst, finishSecond := start(t, first), start(t, second)
		one, other := keeperOf(t, first), keeperOf(t, second)
		if one == other {
			t.Fatal("two jobs share a keeper")
		}
		for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGUSR1} {
			other.signal(t, signal)
		}
		goOn(t, first)
		expectWaiter(t, finishFirst())
		waitFor(t, one.hasEnded)
		if other.hasEnded() {
			t.Error("a keeper ended before its job")
		}
		goOn(t, second)
		expectWaiter(t, finishSecond())
		waitFor(t, other.hasEnded)
	})
}

// With -pmi-port and no count of local ranks, Hydra gives neither an id nor a launch.
func TestRanksOfABatchJobShareAKeeper(t *testing.T) {
	job := victimJob(t, launch.MPICH, 2, "wait", launch.MPICH.Env...)
	job.MPI, job.Args = nil, append([]string{launch.MPICH.Launcher, "-pmi-port", "-n", "2",
		"env", "-u", "MPI_LOCALNRANKS", fmt.Sprint("PBS_JOBID=", os.Getpid())}, job.Args...)
	finish := start(t, job)
	waitForRank(t, job.Dir, 1)
	keeperOf(t, job)
	goOn(t, job)
	expectWaiter(t, finish())
}

func TestRanksReplaceADeadKeeper(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Debian(), func(t *testing.T, mpi *mpitest.MPI) {
		job := victimJob(t, mpi, 2, "wait")
		finish := start(t, job)
		keeperOf(t, job).kill(t)
		goOn(t, job)
		expectWaiter(t, finish())
	})
}

// Once it wakes, it writes the phase that the rank has stored itself by then.
func TestSilentKeeper(t *testing.T) {
	t.Parallel()
	job := victimJob(t, launch.MPICH, 1, "wait")
	finish := start(t, job)
	k := keeperOf(t, job)
	k.signal(t, syscall.SIGSTOP)
	goOn(t, job)
	result := func() *mpitest.Result {
		defer k.signal(t, syscall.SIGCONT)
		return finish()
	}()
	waitFor(t, k.hasEnded)
	if result.ExpectWarning(t, "silent for 5 s", "phase_1.0.counters"); result.Status != 0 {
		t.Errorf("status %d", result.Status)
	}
	if got := result.Monagg(t, "matrix", "--format", "csv", "prof").Stdout; got != "src,dst,bytes,msgs\n0,0,1600,200\n" {
		t.Errorf("monagg printed %q", got)
	}
	result.Monagg(t, "recover", "prof")
	expectProfiles(t, result, "output.0.prof phase_1.0.prof phase_2.0.prof")
	result.Phase(t, "prof/output").ExpectSumOf(t, result.NumberedPhases(t, "prof/phase_"))
}

func TestWithoutAKeeper(t *testing.T) {
	const toStdout = "OMPI_MCA_pml_monitoring_enable_output=1"
	mpitest.ForEachOf(t, mpitest.Debian(), func(t *testing.T, mpi *mpitest.MPI) {
		for name, c := range map[string]struct {
			job      mpitest.Job
			warnings []string
		}{
			"as asked":             {harmJob(t, mpi, "nothing", "GOMON_KEEPER=0"), nil},
			"for a stream":         {harmJob(t, mpi, "nothing", "GOMON_KEEPER=0", toStdout), nil},
			"little address space": {under(harmJob(t, mpi, "nothing"), "prlimit", "--as=600000000", "--core=0"), []string{"ulimit -v"}},
		} {
			t.Run(name, func(t *testing.T) {
				result, _ := runBothWays(t, c.job, c.warnings...)
				expectRawCounters(t, result)
			})
		}
	})
}

// The keeper, which the rank cannot reach, must not take its end for a death.
func TestNoDescriptorForTheKeeper(t *testing.T) {
	result := runCloser(t, "one")
	result.ExpectWarning(t, "ulimit -n")
	keepers.Outlast(t, result.Dir)
	expectRawCounters(t, result)
}

func expectRawCounters(t *testing.T, result *mpitest.Result) {
	t.Helper()
	result.ExpectFiles(t, "prof/output.0.counters prof/phase_1.0.counters prof/phase_2.0.counters")
	expectAllTraffic(t, result, "prof")
	result.Monagg(t, "recover", "prof")
	expectBothPhases(t, result)
}

// Slurm suspends a job in this way.
func TestStoppedJobSkipsPhaseNumbers(t *testing.T) {
	const interval, pause = 20 * time.Millisecond, 700 * time.Millisecond
	for _, setting := range []string{"GOMON_KEEPER=1", "GOMON_KEEPER=0"} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			job := victimJob(t, launch.MPICH, 1, "wait", "GOMON_INTERVAL="+interval.String(), setting)
			finish := start(t, job)
			rank := int(waitForRank(t, job.Dir, 0).PID)
			keepers := keepersOf(job.Dir)
			for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGCONT} {
				must.Succeed(t, syscall.Kill(rank, signal))
				for _, k := range keepers {
					k.signal(t, signal)
				}
				if signal == syscall.SIGSTOP {
					time.Sleep(pause)
				}
			}
			written := len(glob(job.Dir, "prof/phase_*"))
			waitFor(t, func() bool { return len(glob(job.Dir, "prof/phase_*")) > written+2 })
			goOn(t, job)
			result := finish()
			expectQuietEnd(t, result)
			result.Monagg(t, "recover", "prof")
			phases := result.NumberedPhases(t, "prof/phase_")
			result.Phase(t, "prof/output").ExpectSumOf(t, phases)
			last := phases[len(phases)-1][0]
			// The explicit phase and the last take a number each.
			due := int(last.Phase.End.Sub(last.Run.Start)/interval) + 2
			if skipped := last.Phase.Index - len(phases); skipped < int(pause/interval)-5 || last.Phase.Index > due {
				t.Errorf("%d phases up to number %d, when %d was due", len(phases), last.Phase.Index, due)
			}
		})
	}
}

func TestRelativePreloadSurvivesChdir(t *testing.T) {
	job := harmJob(t, launch.MPICH, "chdir-first")
	job.Dir = t.TempDir()
	relative, err := filepath.Rel(job.Dir, mpitest.Shim(t))
	must.Succeed(t, err)
	must.Succeed(t, os.MkdirAll(filepath.Join(job.Dir, "inner"), 0o777))
	job.Bare = true
	result := mpitest.Run(t, under(job, "env", "LD_PRELOAD="+relative))
	expectQuietEnd(t, result)
	result.Dir = filepath.Join(job.Dir, "inner")
	expectBothPhases(t, result)
}

// Each rank sees another folder as ./prof, and one keeper serves both.
func TestRanksInMountNamespacesOfTheirOwn(t *testing.T) {
	const script = `mkdir -p prof own$PMI_RANK && mount --bind own$PMI_RANK prof && exec "$@"`
	job := under(victimJob(t, launch.MPICH, 2, "wait"), "unshare", "--mount", "sh", "-c", script, "sh")
	launcher := job.MPI.Command(job.Ranks, job.Args...)
	job.MPI, job.Args, job.Env = nil, launcher.Args, launcher.Env
	finish := start(t, under(job, "unshare", "--map-root-user"))
	k := keeperOf(t, job)
	must.Succeed(t, syscall.Kill(int(waitForRank(t, job.Dir, 1).PID), syscall.SIGKILL))
	result := finish()
	waitFor(t, k.hasEnded)
	result.ExpectFiles(t, "ledger.0 ledger.1 own0/output.0.prof own1/output.1.prof")
	if got := result.Monagg(t, "matrix", "--format", "csv", "own0", "own1").Stdout; got != "src,dst,bytes,msgs\n0,1,800,100\n1,0,800,100\n" {
		t.Errorf("monagg printed %q", got)
	}
}

// In a user namespace of its own even root has only an owner's rights.
func TestOwnerCannotTruncateTheCounterFile(t *testing.T) {
	job := victimJob(t, launch.MPICH, 2, "wait")
	finish := start(t, job)
	waitForRank(t, job.Dir, 0)
	live := glob(job.Dir, "prof/*.counters")
	command := append([]string{"unshare", "--user", "truncate", "--size", "0"}, live...)
	said := mpitest.Run(t, mpitest.Job{Args: command, Env: []string{"LC_ALL=C"}, Bare: true, MayFail: true}).Stderr
	if strings.Count(said, "Permission denied") != 2 {
		t.Errorf("truncating %q gave %q", live, said)
	}
	goOn(t, job)
	expectWaiter(t, finish())
}

func TestUsersKeepApart(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can run a process as another user")
	}
	const nobody = 65534
	program := mpitest.Compile(t, nil, "testdata/stranger.c", includes(t)...)
	job := victimJob(t, launch.MPICH, 2, "wait")
	finish := start(t, job)
	k := keeperOf(t, job)
	address := k.address(t)
	as := func(user int, verb string) mpitest.Job {
		return mpitest.Job{Args: []string{program, fmt.Sprint(user), verb, address}, Bare: true}
	}
	for user, want := range map[int]string{0: "answered\n", nobody: "turned away\n"} {
		if got := mpitest.Run(t, as(user, "ask")).Stdout; got != want {
			t.Errorf("user %d was %s", user, got)
		}
	}

	k.kill(t)
	finishSquatter := start(t, as(nobody, "listen"))
	waitFor(t, func() bool {
		table, err := os.ReadFile("/proc/net/unix")
		return err == nil && strings.Contains(string(table), "@"+address)
	})
	goOn(t, job)
	expectWaiter(t, finish())
	if got := finishSquatter().Stdout; got != "0 bytes\n0 bytes\n" {
		t.Errorf("another user at the keeper's address received %q", got)
	}
}

func TestKeeperOutlastsALackOfDescriptors(t *testing.T) {
	job := victimJob(t, launch.MPICH, 2, "wait")
	finish := start(t, job)
	k := keeperOf(t, job)
	var limit unix.Rlimit
	must.Succeed(t, unix.Prlimit(int(k), unix.RLIMIT_NOFILE, nil, &limit))
	must.Succeed(t, unix.Prlimit(int(k), unix.RLIMIT_NOFILE, &unix.Rlimit{Max: limit.Max}, nil))
	goOn(t, job)
	time.Sleep(300 * time.Millisecond)
	if k.hasEnded() {
		t.Fatal("the keeper ended when it could not accept a request")
	}
	must.Succeed(t, unix.Prlimit(int(k), unix.RLIMIT_NOFILE, &limit, nil))
	expectWaiter(t, finish())
}
