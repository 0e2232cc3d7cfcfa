package exact

import (
	"path"
	"slices"

	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

// randomEnv keeps Open MPI from its treematch component, which can hang in
// MPI_Dist_graph_create.
var randomEnv = []string{"OMPI_MCA_topo=basic"}

// These are legal things on which a library crashes, hangs or reports an error
// without gomon too. Each is a shell pattern for "FUNCTION VARIANT", or for
// "STEP with SOMETHING" if the step works without that.
var (
	commonFaults = []string{
		// A persistent collective does not hold on to its communicator and datatypes.
		"new [cd]* with live persistent collectives",
		// Partitioned sends crash or hang off the beaten track.
		"MPI_Psend_init inter", "MPI_Psend_init * with MPI_PROC_NULL", "MPI_Psend_init * with zero counts",
	}
	openMPIFaults = []string{
		// It checks or retains arguments that it should ignore.
		"*et_accumulate * with negative counts", "*lltoall* in-place with wild datatypes",
		// Starting a persistent receive can crash once its communicator is freed.
		"new communicator with live persistent sends",
		// A barrier hangs after MPI_Comm_create has reordered an intercommunicator.
		"new communicator with reordered intercommunicators",
		// Blocks are truncated.
		"MPI_Scatterv inter with derived datatypes",
	}
	mpichFaults = []string{
		// MPI_Win_lock_all hangs on a later window.
		"new window with a communicator freed before it",
		// These crash or hang on intercommunicators.
		"MPI_Ireduce_scatter_block* inter", "MPI_Reduce_scatter_block_init* inter",
		"MPI_Ialltoallw* inter", "MPI_Alltoallw_init* inter", "* inter with wild datatypes",
	}
	// Intel MPI shares these with Debian's MPICH.
	olderMPICHFaults = slices.Concat(mpichFaults, []string{
		// Blocks are truncated.
		"MPI_Ialltoallw* in-place", "MPI_Alltoallw_init* in-place",
		// The heap is corrupted; the large-count forms are sound.
		"*eighbor_alltoallw *", "*eighbor_alltoallw_init *",
		// Persistent collectives free their datatypes too often, or fail when started again.
		"*[^d]_init* with derived datatypes", "MPI_Scatter_init* with restarts",
		// A barrier on the result hangs.
		"new communicator with parts of intercommunicators",
	})

	faults = map[*mpitest.MPI][]string{
		launch.OpenMPI: slices.Concat(openMPIFaults, []string{
			// It writes past a buffer of its own.
			"*et_accumulate * with derived datatypes",
		}),
		launch.OpenMPI5: slices.Concat(openMPIFaults, []string{
			// Neighbour collectives on the result fail with MPI_ERR_ARG.
			"new communicator with one topology made from another",
			// The first partitioned call duplicates the world in the background. Until
			// all ranks have seen that through, making a communicator can hang.
			"MPI_Psend_init * with only some ranks", "MPI_Psend_init * with restarts",
		}),
		launch.MPICH: slices.Concat(olderMPICHFaults, []string{
			// These crash.
			"MPI_Reduce in-place with long messages", "MPI_Reduce_c in-place with long messages",
			"MPI_Isendrecv* inter", "MPI_Isendrecv* with MPI_PROC_NULL", "MPI_Isendrecv* with derived datatypes",
		}),
		launch.MPICH5:      mpichFaults,
		launch.StandardABI: mpichFaults,
		launch.IntelMPI: slices.Concat(olderMPICHFaults, []string{
			// These crash or hang.
			"MPI_R[gpa]* created", "* dynamic",
			// The heap is corrupted.
			"MPI_Allgather* with derived datatypes",
		}),
	}
)

func faultsOf(mpi *mpitest.MPI) []string { return slices.Concat(commonFaults, faults[mpi]) }

// leftOut returns the patterns of all that a seed must avoid.
func leftOut(mpi *mpitest.MPI, seed int) []string {
	patterns := faultsOf(mpi)
	if mpi == launch.MPICH || mpi == launch.IntelMPI {
		// A persistent collective fails once there has been a persistent send, so they take turns.
		patterns = append(patterns, [][]string{{"*[Ss]end_init*"}, {"*[^d]_init*"}}[seed%2]...)
	}
	return patterns
}

func isAlwaysLeftOut(mpi *mpitest.MPI, what string) bool {
	return slices.ContainsFunc(faultsOf(mpi), func(pattern string) bool {
		matched, _ := path.Match(pattern, what) // a bad pattern matches nothing, so the call is missed
		return matched
	})
}
