//go:build mpi

package microbench

// #include "loops.h"
import "C"

import (
	"gomon/workloads/internal/traffic"
	"gomon/workloads/mpi"
)

// Barrier times barriers in a row.
type Barrier struct{ Step }

// Run works on any number of ranks.
func (b *Barrier) Run(world mpi.World) Timing {
	return measure(world, C.struct_loop{}, []Step{b.Step},
		func(loop C.struct_loop) C.double { return C.microbench_barrier(loop) })[0]
}

// Plan adds the traffic of Run.
func (b *Barrier) Plan(plan traffic.Plan, members []int) {
	planMeasure(plan, members, []Step{b.Step})
	plan.Barrier(members, b.total())
}

// Exchange times all-to-alls. A size is what one rank sends to one other.
type Exchange struct{ Sweep }

// Run works on any number of ranks.
func (e *Exchange) Run(world mpi.World) []Timing {
	size := e.MaxBytes * world.Size
	return measure(world, C.struct_loop{out: buffer(size), in: buffer(size)}, e.steps(world.Size),
		func(loop C.struct_loop) C.double { return C.microbench_exchange(loop) })
}

// Plan adds the traffic of Run.
func (e *Exchange) Plan(plan traffic.Plan, members []int) {
	steps := e.steps(len(members))
	planMeasure(plan, members, steps)
	for _, step := range steps {
		plan.AllToAll("MPI_Alltoall", members, uint64(step.Bytes), step.total())
	}
}
