//go:build mpi

package microbench

// #cgo CFLAGS: -O2 -Wall
// #include "loops.h"
import "C"

import (
	"gomon/workloads/internal/traffic"
	"gomon/workloads/mpi"
)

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
func measure(world mpi.World, loop C.struct_loop, steps []Step, run func(C.struct_loop) C.double) []Timing {
	loop.comm = C.uintptr_t(world.Comm)
	timings := make([]Timing, len(steps))
	for i, step := range steps {
		loop.bytes, loop.depth = C.int(step.Bytes), C.int(step.Depth)
		loop.iterations = C.int(step.warmup())
		run(loop)
		loop.iterations = C.int(step.Iterations)
		timings[i] = Timing{step, world.Share(max(float64(run(loop)), shortestTime))}
	}
	return timings
}

// planMeasure adds what measure costs beyond the iterations: the barriers that
// start the warm-up and the timed loop, and the sharing.
func planMeasure(plan traffic.Plan, members []int, steps []Step) {
	plan.Barrier(members, 2*uint64(len(steps)))
	mpi.PlanShares(plan, members, uint64(len(steps)))
}

// paired returns this rank's side of its pair, with buffers of the given size.
func paired(world mpi.World, size int) C.struct_loop {
	pair := Pairs(world.Size)[world.Rank/2]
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

// warmup is the number of iterations that run, untimed, before the step.
func (s Step) warmup() int { return (s.Iterations + 9) / 10 }

// total counts the warm-up too.
func (s Step) total() uint64 { return uint64(s.warmup() + s.Iterations) }
