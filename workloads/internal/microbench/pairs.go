//go:build mpi

package microbench

// #include "loops.h"
import "C"

import (
	"cmp"
	"slices"

	"gomon/workloads/internal/traffic"
	"gomon/workloads/mpi"
)

// Acknowledged times, in each pair, a message and its one-byte acknowledgement.
type Acknowledged struct{ Sweep }

// Run needs 1 rank or an even number.
func (a *Acknowledged) Run(world mpi.World) []Timing {
	return measure(world, paired(world, a.MaxBytes), a.steps(1),
		func(loop C.struct_loop) C.double { return C.microbench_acknowledged(loop) })
}

// Plan adds the traffic of Run.
func (a *Acknowledged) Plan(plan traffic.Plan, members []int) {
	planMeasure(plan, members, a.steps(1))
	for _, step := range a.steps(1) {
		for _, pair := range Pairs(len(members)) {
			plan.Send("MPI_Send", members, pair.Sender, pair.Receiver, uint64(step.Bytes), step.total())
			plan.Send("MPI_Send", members, pair.Receiver, pair.Sender, 1, step.total())
		}
	}
}

// Flood times, in each pair, a stream of messages with Depth of them in flight.
type Flood struct {
	Sweep
	Depth           int
	Blocking        bool
	SeparateBuffers bool // one for each message in flight
}

func (f *Flood) windows() []Step {
	steps := f.steps(1)
	for i := range steps {
		steps[i].Depth = min(f.Depth, steps[i].Iterations)
	}
	return steps
}

// BufferBytes returns the memory that one side of a pair needs.
func (f *Flood) BufferBytes() int {
	if f.SeparateBuffers {
		return f.MaxBytes * f.Depth
	}
	return f.MaxBytes
}

// Run needs 1 rank or an even number.
func (f *Flood) Run(world mpi.World) []Timing {
	return measure(world, paired(world, f.BufferBytes()), f.windows(), func(loop C.struct_loop) C.double {
		loop.blocking = C.bool(f.Blocking)
		if f.SeparateBuffers {
			loop.stride = C.size_t(loop.bytes)
		}
		return C.microbench_flood(loop)
	})
}

// Plan adds the traffic of Run.
func (f *Flood) Plan(plan traffic.Plan, members []int) {
	planMeasure(plan, members, f.windows())
	for _, step := range f.windows() {
		for _, pair := range Pairs(len(members)) {
			plan.Send("MPI_Isend", members, pair.Sender, pair.Receiver, uint64(step.Bytes), step.total())
		}
	}
}

// Queue times, in each pair, the calls that start a burst of messages. The
// bursts double from 1 message up to Depth.
type Queue struct {
	Sweep
	Depth int
}

// bursts returns the steps by size, and within a size by depth.
func (q *Queue) bursts() []Step {
	var steps []Step
	for depth := 1; depth <= q.Depth; depth *= 2 {
		for _, step := range q.steps(depth) {
			step.Depth = depth
			steps = append(steps, step)
		}
	}
	slices.SortStableFunc(steps, func(a, b Step) int { return cmp.Compare(a.Bytes, b.Bytes) })
	return steps
}

// Run needs 1 rank or an even number.
func (q *Queue) Run(world mpi.World) []Timing {
	return measure(world, paired(world, q.MaxBytes), q.bursts(),
		func(loop C.struct_loop) C.double { return C.microbench_queue(loop) })
}

// Plan adds the traffic of Run.
func (q *Queue) Plan(plan traffic.Plan, members []int) {
	for _, step := range q.bursts() {
		plan.Barrier(members, step.total())
		mpi.PlanShares(plan, members, 1)
		for _, pair := range Pairs(len(members)) {
			plan.Send("MPI_Isend", members, pair.Sender, pair.Receiver,
				uint64(step.Bytes), step.total()*uint64(step.Depth))
		}
	}
}
