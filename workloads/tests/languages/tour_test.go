package languages

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gomon/monitor/prof"
	"gomon/workloads/mpitest"
)

// The tour is one program on three ranks, written in each language.
const tourRanks = 3

// tourCounts is its traffic, step by step. An integer has 4 bytes.
func tourCounts() mpitest.Counts {
	counts := mpitest.Counts{}
	counts.Add('E', 2, 1, 24, 1) // from 0 to 1 of the reversed world
	for rank := range tourRanks {
		right := (rank + 1) % tourRanks
		counts.Add('E', rank, right, 20, 1)       // sendrecv
		counts.Add('E', rank, right, 8+28, 2)     // a vector type, then a contiguous one
		counts.Add('E', rank, right, 2*12, 2)     // a persistent send, started twice
		counts.Add('S', rank, right, 8+0+16+0, 4) // put, get, accumulate, fetch with no operation
		counts.Add('R', rank, right, 12+4, 2)     // get, fetch
		for peer := range tourRanks {
			if peer == rank {
				continue
			}
			blocks := []int{
				8, 12, // allreduce and allgather, in place
				4 * (rank + peer + 1), // alltoallv, in place
				[]int{4, 8, 1}[peer],  // alltoallw
				0, 20, 0,              // ibarrier, neighbour alltoall, the barrier in finalize
			}
			blocks = append(blocks, [][]int{0: {16}, 1: {28}, 2: nil}[rank]...) // the roots of gather and bcast
			for _, bytes := range blocks {
				counts.Add('C', rank, peer, uint64(bytes), 1)
			}
		}
	}
	return counts
}

// tourCalls are the calls of rank 2. MPI-IO adds none.
var tourCalls = map[string]uint64{
	"MPI_Sendrecv": 1, "MPI_Isend": 2, "MPI_Send_init": 2, "MPI_Send": 1,
	"MPI_Bcast": 1, "MPI_Allreduce": 1, "MPI_Allgather": 1, "MPI_Gather": 1, "MPI_Alltoallv": 1, "MPI_Alltoallw": 1,
	"MPI_Ibarrier": 1, "MPI_Neighbor_alltoall": 1, "MPI_Barrier": 1,
	"MPI_Put": 1, "MPI_Get": 1, "MPI_Accumulate": 1, "MPI_Fetch_and_op": 1,
}

func expectTour(t *testing.T, job mpitest.Job) {
	t.Helper()
	job.Ranks = tourRanks
	result := mpitest.Run(t, job)
	if warnings := result.Warnings(); len(warnings) > 0 {
		t.Errorf("the shim warned: %q", warnings)
	}
	phase := result.Phase(t, "prof/output")
	phase.Expect(t, tourCounts())
	calls := map[string]uint64{}
	for _, call := range phase[2].Calls {
		calls[call.Function] = call.Calls
	}
	if diff := cmp.Diff(tourCalls, calls); diff != "" {
		t.Errorf("calls of rank 2 (-want +got):\n%s", diff)
	}
	if !slices.ContainsFunc(phase[2].Comms, func(c prof.Comm) bool { return c.Name == "reversed" }) {
		t.Errorf("no communicator is called reversed: %+v", phase[2].Comms)
	}
}
