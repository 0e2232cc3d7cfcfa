//go:build mpi

package microbench

// #include "loops.h"
import "C"

import "gomon/workloads/mpi"

// Requests times empty requests that rank 0 answers. Each worker waits for the
// reply before it asks again.
type Requests struct {
	Step     // of each worker
	Blocking bool
}

// FirstWorker returns the lowest rank that asks: rank 0 does so only when alone.
func FirstWorker(ranks int) int { return min(1, ranks-1) }

// Run works on any number of ranks.
func (r Requests) Run(world mpi.World) Timing {
	loop := C.struct_loop{
		sends:    world.Rank >= FirstWorker(world.Size),
		receives: world.Rank == 0,
		blocking: C.bool(r.Blocking),
	}
	return measure(world, loop, []Step{r.Step}, func(loop C.struct_loop, step Step) C.double {
		world.Expected.Barrier(1)
		for worker := FirstWorker(world.Size); worker < world.Size; worker++ {
			world.Expected.Send("MPI_Send", worker, 0, 0, step.Iterations)
			world.Expected.Send("MPI_Send", 0, worker, 0, step.Iterations)
		}
		return C.microbench_requests(loop)
	})[0]
}
