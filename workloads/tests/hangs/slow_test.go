package hangs

import (
	"slices"
	"testing"

	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

// With --end-deadlock a wrong proof would end these jobs.
func TestJobThatWouldGoOnIsOnlyStalled(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Debian(), func(t *testing.T, mpi *mpitest.MPI) {
		program, jobs := mpitest.CompileNapping(t, mpi, "testdata/slow.c", "-D_GNU_SOURCE", "-pthread", "-Wno-unused-parameter"), newTogether(t)
		defer jobs.Wait()
		for _, how := range map[*mpitest.MPI][]string{
			launch.OpenMPI: {"pool", "unstarted-pool", "alarm", "io-alarm", "callback", "callback-after-barrier"},
			launch.MPICH:   {"real-time-alarm", "freed-in-turn", "lone-sync"},
		}[mpi] {
			jobs.run(t, how, func(t *testing.T) {
				job := start(t, mpi, 2, program, how)
				defer job.kill()
				if a := job.askUntilStill(t); a.Verdict != "stalled" || how == "callback" && slices.Equal(a.Suspects, []int{1}) {
					t.Errorf("got %s", a.text)
				}
			})
		}
	})
}
