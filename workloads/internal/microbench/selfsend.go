//go:build mpi

package microbench

// #include "loops.h"
import "C"

import "gomon/workloads/mpi"

// Selfsend times a message from a rank to itself. With no network and no second
// process in the way, the figure repeats to a few nanoseconds, which is fine
// enough to show what a monitor adds.
type Selfsend struct{ Bytes, Iterations, Trials int }

// Run needs 1 rank, and returns the seconds per message of the fastest trial. Noise
// only ever adds time, so the fastest of many short trials is the least disturbed.
func (s Selfsend) Run(world mpi.World) float64 {
	loop := paired(world, s.Bytes)
	loop.comm, loop.bytes, loop.iterations = C.uintptr_t(world.Comm), C.int(s.Bytes), C.int(s.Iterations)
	world.Expected.Send("MPI_Send", 0, 0, s.Bytes, s.Iterations*s.Trials)
	return float64(C.microbench_selfsend(loop, C.int(s.Trials))) / float64(s.Iterations)
}
