//go:build mpi

package microbench

// #cgo CFLAGS: -O2 -Wall
// #include "loops.h"
import "C"

import "gomon/workloads/mpi"

// MaxDepth bounds the messages in flight, whose requests live on the stack.
const MaxDepth = 4096

// Timing is the outcome of a step.
type Timing struct {
	Step
	Seconds []float64 // for all its iterations, by rank
}

// shortestTime stands in for a loop too short for the clock, so that rates are finite.
const shortestTime = 1e-9

// measure warms up and times each step, and shares the times among the ranks.
func measure(world mpi.World, loop C.struct_loop, steps []Step, run func(C.struct_loop, Step) C.double) []Timing {
	loop.comm = C.uintptr_t(world.Comm)
	timed := func(step Step) float64 {
		loop.bytes, loop.depth, loop.iterations = C.int(step.Bytes), C.int(step.Depth), C.int(step.Iterations)
		return max(float64(run(loop, step)), shortestTime)
	}
	timings := make([]Timing, len(steps))
	for i, step := range steps {
		warmup := step
		warmup.Iterations = (step.Iterations + 9) / 10
		timed(warmup)
		timings[i] = Timing{step, world.Share(timed(step))}
	}
	return timings
}

func pairOf(world mpi.World) Pair { return Pairs(world.Size)[world.Rank/2] }

// paired returns this rank's side of its pair, with buffers of the given size.
func paired(world mpi.World, size int) C.struct_loop {
	pair := pairOf(world)
	loop := C.struct_loop{
		peer:     C.int(pair.Sender + pair.Receiver - world.Rank),
		sends:    world.Rank == pair.Sender,
		receives: world.Rank == pair.Receiver,
	}
	if loop.sends {
		loop.out = buffer(size)
	}
	if loop.receives {
		loop.in = buffer(size)
	}
	return loop
}

func buffer(size int) *C.char { return (*C.char)(mpi.Buffer(size)) }
