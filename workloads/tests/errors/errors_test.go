package errors

import (
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"gomon/internal/must"
	"gomon/workloads/internal/keepers"
	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

var seed = flag.Int("seed", 1, "chooses the random programs")

func TestMain(m *testing.M) { mpitest.Main(m) }

const rounds = 600

// newJob runs the program of testdata, which is another for each subtest.
func newJob(t *testing.T, mpi *mpitest.MPI, way string, args ...string) mpitest.Job {
	t.Helper()
	// GCC takes MPICH's MPI_STATUSES_IGNORE for an array with no room.
	flags := []string{"-Wno-stringop-overflow"}
	for _, part := range []string{"arguments", "handlers", "peers", "receives"} {
		flags = append(flags, filepath.Join(mpitest.Root(t), "workloads/tests/errors/testdata", part+".c"))
	}
	own := crc32.ChecksumIEEE(fmt.Append(nil, t.Name(), *seed)) >> 1
	return mpitest.Job{
		MPI: mpi, Ranks: 3, MayFail: true, Limit: time.Minute,
		Args: append([]string{mpitest.Compile(t, mpi, "testdata/main.c", flags...), way, fmt.Sprint(own), strconv.Itoa(rounds)}, args...),
		// Open MPI reads statuses that it has not set, waits a second before it kills a rank,
		// and its launcher can crash over the text of an abort.
		Env: []string{"MALLOC_PERTURB_=255", "OMPI_MCA_odls_base_sigkill_timeout=0", "OMPI_MCA_orte_execute_quiet=1"},
	}
}

func logOf(t *testing.T, result *mpitest.Result) string {
	t.Helper()
	log, err := os.ReadFile(filepath.Join(result.Dir, "log"))
	must.Succeed(t, err)
	return string(log)
}

// After an abort, Hydra at times reports the signal with which it ended the other ranks.
func endAlike(mpi *mpitest.MPI, one, other int) bool {
	tellsNoCode := func(status int) bool {
		return mpi.Family == launch.MPICHFamily && mpi.Aborted(status, int(syscall.SIGKILL))
	}
	return one == other || (one != 0 && other != 0 && (tellsNoCode(one) || tellsNoCode(other)))
}

// compare checks that the job goes the same with the shim, and returns its log and status without.
func compare(t *testing.T, job mpitest.Job) (log string, status int) {
	t.Helper()
	monitored := mpitest.Run(t, job)
	keepers.Outlast(t, monitored.Dir)
	job.Bare = true
	bare := mpitest.Run(t, job)
	log = logOf(t, bare)
	want, got := strings.Split(log+"\n(end)", "\n"), strings.Split(logOf(t, monitored)+"\n(end)", "\n")
	if !slices.Contains(want, "all rounds played") {
		t.Fatalf("without the shim, %q ended in the round\n%s\n%s", job.Args, want[len(want)-2], bare.Stderr)
	}
	for i := range min(len(want), len(got)) {
		if want[i] != got[i] {
			t.Fatalf("%q differs. Bare, then monitored:\n%s\n%s\n%s", job.Args, want[i], got[i], monitored.Stderr)
		}
	}
	if !endAlike(job.MPI, bare.Status, monitored.Status) {
		t.Fatalf("%q has the status %d bare and %d monitored\n%s", job.Args, bare.Status, monitored.Status, monitored.Stderr)
	}
	if timing := monitored.Phase(t, "prof/output")[0].Timing; timing == nil || len(timing.Sites) < 10 || len(monitored.Warnings()) > 0 {
		t.Errorf("the job was not monitored in full\n%s", monitored.Stderr)
	}
	return log, bare.Status
}

func TestHandledErrors(t *testing.T) {
	withSessions := mpitest.Except(launch.OpenMPI)
	for way, libraries := range map[string][]*mpitest.MPI{
		"set":       launch.All,
		"inherited": launch.All,
		"mpi1":      mpitest.Except(launch.StandardABI),
		"group":     withSessions,
		"session":   withSessions,
		"launcher":  {launch.OpenMPI5},
	} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			mpitest.ForEachOf(t, libraries, func(t *testing.T, mpi *mpitest.MPI) {
				job := newJob(t, mpi, way)
				signs := []string{"failed with", "flaw"}
				if way == "launcher" {
					job.Args = append([]string{"--initial-errhandler", "mpi_errors_return"}, job.Args...)
				} else {
					signs = append(signs, "[handler of")
				}
				log, status := compare(t, job)
				if status != 0 || slices.ContainsFunc(signs, func(sign string) bool { return !strings.Contains(log, sign) }) {
					t.Errorf("the status is %d, or the log lacks one of %q", status, signs)
				}
			})
		})
	}
}

// The last call is MPI_Waitall without statuses, or any of the 17 others.
func TestFatalErrors(t *testing.T) {
	for name, last := range map[string]int{"MPI_Waitall": 0, "another": 1 + *seed%17} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
				if _, status := compare(t, newJob(t, mpi, "default", strconv.Itoa(last))); status == 0 {
					t.Error("the job survived a truncation")
				}
			})
		})
	}
}
