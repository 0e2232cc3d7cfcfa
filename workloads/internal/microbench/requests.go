//go:build mpi

package microbench

// #include "loops.h"
import "C"

import (
	"gomon/workloads/internal/traffic"
	"gomon/workloads/mpi"
)

// Requests times empty requests that rank 0 answers. Each worker waits for the
// reply before it asks again.
type Requests struct {
	Step     // of each worker
	Blocking bool
}

// FirstWorker returns the lowest rank that asks: rank 0 does so only when alone.
func FirstWorker(ranks int) int { return min(1, ranks-1) }

// Run works on any number of ranks.
func (r *Requests) Run(world mpi.World) Timing {
	loop := C.struct_loop{
		sends:    world.Rank >= FirstWorker(world.Size),
		receives: world.Rank == 0,
		blocking: C.bool(r.Blocking),
	}
	return measure(world, loop, []Step{r.Step},
		func(loop C.struct_loop) C.double { return C.microbench_requests(loop) })[0]
}

// Plan adds the traffic of Run.
func (r *Requests) Plan(plan traffic.Plan, members []int) {
	planMeasure(plan, members, []Step{r.Step})
	for worker := FirstWorker(len(members)); worker < len(members); worker++ {
		plan.Send("MPI_Send", members, worker, 0, 0, r.total())
		plan.Send("MPI_Send", members, 0, worker, 0, r.total())
	}
}
