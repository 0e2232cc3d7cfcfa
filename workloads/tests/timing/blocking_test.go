package timing

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

// reportedCalls is what blocking.c says of one function on one rank.
type reportedCalls struct {
	calls             uint64
	time, withoutCore time.Duration
}

func reportedBy(result *mpitest.Result, rank int) map[string]reportedCalls {
	reported := map[string]reportedCalls{}
	for line := range strings.Lines(result.Stdout) {
		var function string
		var took, withoutCore time.Duration
		if _, err := fmt.Sscanf(line, fmt.Sprint("call ", rank, " %s %d %d"), &function, &took, &withoutCore); err == nil {
			sum := reported[function]
			reported[function] = reportedCalls{sum.calls + 1, sum.time + took, sum.withoutCore + withoutCore}
		}
	}
	return reported
}

// surelyWaiting lists the calls in which rank 1 has to wait for rank 0.
func surelyWaiting(mpi *mpitest.MPI) []string {
	names := "MPI_File_set_atomicity"
	if mpi.Family == launch.MPICHFamily {
		names += " MPI_File_set_info MPI_Win_set_info"
	}
	switch mpi {
	case launch.OpenMPI5:
		names += " MPIX_Comm_agree MPIX_Comm_shrink"
	case launch.MPICH5, launch.StandardABI: // Intel MPI has sent the message by then
		names += ` MPI_Buffer_flush MPI_Buffer_detach MPI_Buffer_detach_c MPI_Comm_flush_buffer MPI_Comm_detach_buffer
			MPI_Comm_detach_buffer_c MPI_Session_flush_buffer MPI_Session_detach_buffer MPI_Session_detach_buffer_c`
	}
	return strings.Fields(names)
}

func blockingJob(t *testing.T, mpi *mpitest.MPI, env ...string) mpitest.Job {
	t.Helper()
	if mpi != launch.IntelMPI {
		return newJob(t, mpi, 2, "blocking", "", env...)
	}
	// With shared memory alone, its MPI_Open_port crashes, also without gomon.
	return mpitest.Job{MPI: mpi, Ranks: 2, Args: []string{mpitest.Compile(t, mpi, "testdata/blocking.c", "-DOLDER_HEADER"), "no-port"}, Env: env}
}

func expectBlockingCalls(t *testing.T, job mpitest.Job) {
	t.Helper()
	const late, slack = 200 * time.Millisecond, 20 * time.Millisecond
	result := mpitest.Run(t, job)
	for rank, p := range result.Phase(t, "prof/output") {
		reported, measured := reportedBy(result, rank), byFunction(p.Timing)
		for function, own := range reported {
			// The program's clock is read outside gomon's, and the rank can lose its core between the two.
			got := measured[function]
			if got.calls != own.calls || got.time > own.time+slack || got.time < own.time-own.withoutCore-slack {
				t.Errorf("rank %d: %s has %d calls in %v; the program says %+v", rank, function, got.calls, got.time, own)
			}
		}
		for function, got := range measured {
			// A session's end is timed under either name.
			if reported[function].calls == 0 && got.calls > 0 && function != "MPI_Session_finalize" {
				t.Errorf("rank %d: %s has %d calls, which the program did not make", rank, function, got.calls)
			}
		}
		for _, function := range surelyWaiting(job.MPI) {
			if got := measured[function].time; rank == 1 && got < late-reported[function].withoutCore-slack {
				t.Errorf("%s took %v, though rank 0 was %v late", function, got, late)
			}
		}
	}
}

func TestEveryCallThatCanBlockIsTimed(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		expectBlockingCalls(t, blockingJob(t, mpi))
	})
	// Open MPI's ROMIO makes some of these calls itself.
	t.Run("ROMIO", func(t *testing.T) {
		mpitest.ForEachOf(t, mpitest.Family(launch.OpenMPIFamily), func(t *testing.T, mpi *mpitest.MPI) {
			expectBlockingCalls(t, blockingJob(t, mpi, "OMPI_MCA_io=^ompio"))
		})
	})
}
