package survival

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gomon/internal/must"
	"gomon/monitor/jobfile"
	"gomon/monitor/prof"
	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

// childless is what testdata/reaper.c prints each time that it finds no child.
const childless = "child -1, signals 0\n"

var asProcess1 = []string{"unshare", "--map-current-user", "--pid", "--fork", "--kill-child", "--mount-proc"}

// forEachReaper gives a job of one rank that adopts orphans. MPICH needs no launcher, and starts no child.
func forEachReaper(t *testing.T, test func(t *testing.T, job mpitest.Job)) {
	t.Helper()
	program := mpitest.Compile(t, launch.MPICH, "testdata/reaper.c")
	for name, args := range map[string][]string{
		"process 1": slices.Concat(asProcess1, []string{program, "as-is"}),
		"subreaper": {program, "subreaper"},
	} {
		t.Run(name, func(t *testing.T) {
			test(t, mpitest.Job{Args: args, Env: slices.Clone(launch.MPICH.Env), Limit: 30 * time.Second})
		})
	}
}

func expectOutput(t *testing.T, result *mpitest.Result, want string) {
	t.Helper()
	if expectQuietEnd(t, result); result.Stdout != want {
		t.Errorf("the job printed\n%swant\n%s", result.Stdout, want)
	}
}

func TestReaperGetsNoChild(t *testing.T) {
	forEachReaper(t, func(t *testing.T, job mpitest.Job) {
		result := mpitest.Run(t, job)
		expectOutput(t, result, strings.Repeat(childless, 3))
		expectBothPhases(t, result)
	})
}

func TestReaperGetsNoChildFromARankBelowIt(t *testing.T) {
	forEachReaper(t, func(t *testing.T, job mpitest.Job) {
		program := job.Args[len(job.Args)-2]
		job.Args = append(job.Args, "env", "GOMON_OUTPUT=inner/output", program, "as-is")
		result := mpitest.Run(t, job)
		expectOutput(t, result, strings.Repeat(childless, 5)+"reaped 1\nchild -1, signals 1\n")
		expectAllTraffic(t, result, "prof")
		result.Phase(t, "inner/output").ExpectRows(t, "E 0 0 3 2")
	})
}

func TestReaperHasTimedPhases(t *testing.T) {
	forEachReaper(t, func(t *testing.T, job mpitest.Job) {
		job.Env = append(job.Env, "GOMON_INTERVAL=10ms")
		job.Args = append(job.Args, "sh", "-c", "until test -e prof/phase_4.0.prof; do sleep 0.01; done")
		result := mpitest.Run(t, job)
		if expectQuietEnd(t, result); !strings.HasSuffix(result.Stdout, "reaped 1\nchild -1, signals 1\n") {
			t.Errorf("the job printed\n%s", result.Stdout)
		}
		result.Phase(t, "prof/output").ExpectSumOf(t, result.NumberedPhases(t, "prof/phase_"))
	})
}

func TestReapersLeaveOneRecordInTheSpool(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Debian(), func(t *testing.T, mpi *mpitest.MPI) {
		spool := t.TempDir()
		result := mpitest.Run(t, mpitest.Job{MPI: mpi, Ranks: 3, Args: []string{mpitest.Compile(t, mpi, "testdata/reaper.c"), "subreaper"},
			Env: []string{"GOMON_SPOOL=" + spool, "GOMON_LIVE_DIR=" + t.TempDir()}})
		expectOutput(t, result, strings.Repeat(childless, 9))
		var files []string
		var whole mpitest.Phase
		for entry, err := range jobfile.Walk(spool) {
			must.Succeed(t, err)
			files = append(files, filepath.Ext(entry.Path))
			_, err = entry.Read(jobfile.EachProfile(entry.Path, func(p *prof.Profile) { whole = append(whole, p) }))
			must.Succeed(t, err)
		}
		if !slices.Equal(files, []string{".job"}) {
			t.Errorf("the spool has files of the kinds %q", files)
		}
		whole.ExpectRows(t, "E 0 0 3 2; E 1 1 3 2; E 2 2 3 2")
	})
}

// Valgrind allows few kinds of clone.
func TestReaperUnderValgrind(t *testing.T) {
	t.Parallel()
	args := []string{"valgrind", "--quiet", "--error-exitcode=9", mpitest.Compile(t, launch.MPICH, "testdata/reaper.c"), "subreaper"}
	result := mpitest.Run(t, mpitest.Job{Args: args, Env: launch.MPICH.Env})
	expectOutput(t, result, strings.Repeat(childless, 3))
	expectBothPhases(t, result)
}
