//go:build mpi

package microbench

// #include "loops.h"
import "C"

import "gomon/workloads/mpi"

// Barrier times barriers in a row.
type Barrier struct{ Step }

// Run works on any number of ranks.
func (b Barrier) Run(world mpi.World) Timing {
	return measure(world, C.struct_loop{}, []Step{b.Step}, func(loop C.struct_loop, step Step) C.double {
		world.Expected.Barrier(1 + step.Iterations)
		return C.microbench_barrier(loop)
	})[0]
}

// Exchange times all-to-alls. A size is what one rank sends to one other.
type Exchange struct{ Sweep }

// Run works on any number of ranks.
func (e Exchange) Run(world mpi.World) []Timing {
	size := e.MaxBytes * world.Size
	return measure(world, C.struct_loop{out: buffer(size), in: buffer(size)}, e.steps(world.Size), func(loop C.struct_loop, step Step) C.double {
		world.Expected.Barrier(1)
		world.Expected.AllToAll("MPI_Alltoall", step.Bytes, step.Iterations)
		return C.microbench_exchange(loop)
	})
}
