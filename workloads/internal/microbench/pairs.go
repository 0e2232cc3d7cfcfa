//go:build mpi

package microbench

// #include "loops.h"
import "C"

import (
	"cmp"
	"slices"

	"gomon/workloads/mpi"
)

// Acknowledged times, in each pair, a message and its one-byte acknowledgement.
type Acknowledged struct{ Sweep }

// Run needs 1 rank or an even number.
func (a Acknowledged) Run(world mpi.World) []Timing {
	pair := pairOf(world)
	return measure(world, paired(world, a.MaxBytes), a.steps(1), func(loop C.struct_loop, step Step) C.double {
		world.Expected.Barrier(1)
		world.Expected.Send("MPI_Send", pair.Sender, pair.Receiver, step.Bytes, step.Iterations)
		world.Expected.Send("MPI_Send", pair.Receiver, pair.Sender, 1, step.Iterations)
		return C.microbench_acknowledged(loop)
	})
}

// Flood times, in each pair, a stream of messages with Depth of them in flight.
type Flood struct {
	Sweep
	Depth           int
	Blocking        bool
	SeparateBuffers bool // one for each message in flight
}

// BufferBytes returns the memory that one side of a pair needs.
func (f Flood) BufferBytes() int {
	if f.SeparateBuffers {
		return f.MaxBytes * f.Depth
	}
	return f.MaxBytes
}

// Run needs 1 rank or an even number.
func (f Flood) Run(world mpi.World) []Timing {
	pair, steps := pairOf(world), f.steps(1)
	for i := range steps {
		steps[i].Depth = min(f.Depth, steps[i].Iterations)
	}
	return measure(world, paired(world, f.BufferBytes()), steps, func(loop C.struct_loop, step Step) C.double {
		loop.blocking = C.bool(f.Blocking)
		if f.SeparateBuffers {
			loop.stride = C.size_t(step.Bytes)
		}
		world.Expected.Barrier(1)
		world.Expected.Send("MPI_Isend", pair.Sender, pair.Receiver, step.Bytes, step.Iterations)
		return C.microbench_flood(loop)
	})
}

// Queue times, in each pair, the calls that start a burst of messages. The
// bursts double from 1 message up to Depth.
type Queue struct {
	Sweep
	Depth int
}

// Run needs 1 rank or an even number. Its timings are by size, and within a size by depth.
func (q Queue) Run(world mpi.World) []Timing {
	var steps []Step
	for depth := 1; depth <= q.Depth; depth *= 2 {
		for _, step := range q.steps(depth) {
			step.Depth = depth
			steps = append(steps, step)
		}
	}
	slices.SortStableFunc(steps, func(a, b Step) int { return cmp.Compare(a.Bytes, b.Bytes) })
	pair := pairOf(world)
	return measure(world, paired(world, q.MaxBytes), steps, func(loop C.struct_loop, step Step) C.double {
		world.Expected.Barrier(step.Iterations)
		world.Expected.Send("MPI_Isend", pair.Sender, pair.Receiver, step.Bytes, step.Iterations*step.Depth)
		return C.microbench_queue(loop)
	})
}
