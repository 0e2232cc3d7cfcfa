package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gomon/monitor/prof"
	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

func runSteps(t *testing.T, job mpitest.Job, steps string) *mpitest.Result {
	t.Helper()
	program := mpitest.Compile(t, job.MPI, "testdata/steps.c", "-pthread", "-I", mpitest.Root(t)+"/interpose/include")
	job.Args = append([]string{program}, strings.Fields(steps)...)
	return mpitest.Run(t, job)
}

func TestFlushVariableCutsPhases(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		result := runSteps(t, mpitest.Job{MPI: mpi}, "send:1 alloc send:2 write:a stop "+
			"send:4 write: stop send:8 write:x null stop write:deep/er/b send:16 send:32 stop send:64")
		result.ExpectFiles(t, "a.0.prof deep/er/b.0.prof prof/output.0.prof")
		a, b := result.Phase(t, "a"), result.Phase(t, "deep/er/b")
		a.ExpectRows(t, "E 0 0 2 1")
		b.ExpectRows(t, "E 0 0 48 2")
		result.Phase(t, "prof/output").ExpectRows(t, "E 0 0 127 7")
		if first, second := a[0].Phase, b[0].Phase; first.Index != 1 || second.Index != 2 || second.Begin.Before(first.End) {
			t.Errorf("phases %+v and %+v are not in order", first, second)
		}
	})
}

func TestUnwritablePhaseWarnsOnce(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "file"), nil, 0o666); err != nil {
			t.Fatal(err)
		}
		result := runSteps(t, mpitest.Job{MPI: mpi, Dir: dir}, "alloc send:1 write:file/a stop stop send:2 write:b stop")
		result.ExpectWarning(t, "file/a.0.prof", "Not a directory")
		result.Phase(t, "b").ExpectRows(t, "E 0 0 2 1")
		result.Phase(t, "prof/output").ExpectRows(t, "E 0 0 3 2")
	})
}

func TestOutputSettings(t *testing.T) {
	job := mpitest.Job{MPI: launch.MPICH, Env: []string{"GOMON_OUTPUT=there/", "GOMON_FORMAT=compact"}}
	if p := runSteps(t, job, "send:1").Phase(t, "there/output")[0]; p.Phase.Flags != prof.Compact {
		t.Errorf("flags %b, want compact", p.Phase.Flags)
	}
	job.Env = []string{"GOMON_OUTPUT=name", "GOMON_FORMAT=tiny"}
	result := runSteps(t, job, "send:1")
	result.ExpectWarning(t, "GOMON_FORMAT=tiny", "ompi or compact")
	result.ExpectFiles(t, "name.0.prof")
}

func TestFlushLeavesSignalsAndLimitsAlone(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		result := runSteps(t, mpitest.Job{MPI: mpi}, "status alloc write:a stop status")
		result.Phase(t, "a")
		before, after := result.Stdout[:len(result.Stdout)/2], result.Stdout[len(result.Stdout)/2:]
		if before != after || !strings.Contains(before, "SigCgt") {
			t.Errorf("before the flush:\n%safter it:\n%s", before, after)
		}
	})
}
