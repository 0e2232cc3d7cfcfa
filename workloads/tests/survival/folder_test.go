package survival

import (
	"fmt"
	"path/filepath"
	"testing"

	"gomon/internal/must"
	"gomon/workloads/mpitest"
)

// runPhases sets the variables behind the launcher, which would take them for an allocation.
func runPhases(t *testing.T, mpi *mpitest.MPI, dir string, ranks, phases, bytes int, env ...string) *mpitest.Result {
	t.Helper()
	args := append(append([]string{"env"}, env...), mpitest.Compile(t, mpi, "testdata/phases.c"), fmt.Sprint(phases), fmt.Sprint(bytes))
	return mpitest.Run(t, mpitest.Job{MPI: mpi, Ranks: ranks, Args: args, Dir: dir})
}

func TestJobArrayInOneFolder(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Debian(), func(t *testing.T, mpi *mpitest.MPI) {
		dir := t.TempDir()
		var result *mpitest.Result
		for task := 1; task <= 3; task++ {
			result = runPhases(t, mpi, dir, 2, 2, task, fmt.Sprint("SLURM_JOB_ID=4", task), fmt.Sprint("SLURM_ARRAY_TASK_ID=", task))
		}
		if files := result.Files(t); len(files) != 3*2*3 {
			t.Fatalf("three tasks of two ranks and three files left %q", files)
		}
		for i, pattern := range []string{"prof/earlier/slurm-41-task-1-*", "prof/earlier/slurm-42-task-2-*", "prof"} {
			folders, task := glob(dir, pattern), i+1
			if len(folders) != 1 {
				t.Fatalf("%s is %q", pattern, folders)
			}
			folder, err := filepath.Rel(dir, folders[0])
			must.Succeed(t, err)
			result.Phase(t, folder+"/phase_2").ExpectRows(t, fmt.Sprintf("E 0 1 %d 1; E 1 0 %[1]d 1", task))
			whole := result.Phase(t, folder+"/output")
			whole.ExpectRows(t, fmt.Sprintf("E 0 1 %d 2; E 1 0 %[1]d 2", 2*task))
			if run := whole[1].Run; run.SlurmJob != fmt.Sprint(4*10+task) || run.SlurmTask != fmt.Sprint(task) || run.SlurmStep != "" {
				t.Errorf("task %d recorded %+v", task, run)
			}
		}
	})
}

func TestSmallerRerunLeavesNoLeftovers(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Debian(), func(t *testing.T, mpi *mpitest.MPI) {
		dir := t.TempDir()
		runPhases(t, mpi, dir, 1, 1, 1, "GOMON_OUTPUT=prof/other")
		runPhases(t, mpi, dir, 3, 4, 1)
		result := runPhases(t, mpi, dir, 2, 2, 5)
		result.ExpectFiles(t, "prof/other.0.prof prof/output.0.prof prof/output.1.prof "+
			"prof/phase_1.0.prof prof/phase_1.1.prof prof/phase_2.0.prof prof/phase_2.1.prof")
		result.Phase(t, "prof/output").ExpectRows(t, "E 0 1 10 2; E 1 0 10 2")
	})
}
