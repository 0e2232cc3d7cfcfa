//go:build mpi

package microbench

// #include "loops.h"
import "C"

import "gomon/workloads/mpi"

// Pingpong times a message that goes back and forth between two ranks.
type Pingpong struct {
	Bytes      int
	Iterations int // round trips in a round
	Rounds     int
	Warmup     int // untimed round trips before the first round
}

// Run returns, on rank 0, the one-way seconds of a message in each round.
func (p Pingpong) Run(world mpi.World) []float64 {
	loop := C.struct_loop{
		comm: C.uintptr_t(world.Comm), peer: C.int(1 - world.Rank), sends: world.Rank == 0,
		out: buffer(p.Bytes), bytes: C.int(p.Bytes), iterations: C.int(p.Warmup),
	}
	seconds := make([]float64, p.Rounds)
	C.microbench_pingpong(loop, 1, (*C.double)(&seconds[0]))
	loop.iterations = C.int(p.Iterations)
	C.microbench_pingpong(loop, C.int(p.Rounds), (*C.double)(&seconds[0]))
	world.Expected.Barrier(2)
	world.Expected.Send("MPI_Send", world.Rank, 1-world.Rank, p.Bytes, p.Warmup+p.Rounds*p.Iterations)
	if world.Rank != 0 {
		return nil
	}
	for round := range seconds {
		seconds[round] /= 2 * float64(p.Iterations)
	}
	return seconds
}
