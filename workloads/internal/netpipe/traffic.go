package netpipe

import "gomon/workloads/internal/traffic"

// timingBytes is what the ranks share after each trial: three doubles.
const timingBytes = 3 * 8

// Traffic adds to a plan all that a run sends on the communicator of two members.
// With fixed repeats it is known beforehand, and the curve is ignored; with
// adaptive ones it follows from the sizes and repeats in the run's curve.
func (o Options) Traffic(plan traffic.Plan, members []int, curve []Point) {
	if o.Repeats > 0 {
		for _, size := range o.Sizes() {
			o.planPoint(plan, members, Point{Bytes: size, Repeats: o.Repeats})
		}
		return
	}
	o.planPoint(plan, members, o.probe())
	for _, p := range curve {
		o.planPoint(plan, members, p)
	}
}

// Messages returns how many messages a point took, in both directions.
func (o Options) Messages(p Point) int { return o.senders() * o.Trials * p.Repeats }

func (o Options) senders() int {
	if o.oneWay() {
		return 1
	}
	return Ranks
}

func (o Options) planPoint(plan traffic.Plan, members []int, p Point) {
	plan.Barrier(members, uint64(o.Trials))
	plan.AllToAll("MPI_Allreduce", members, timingBytes, uint64(o.Trials))
	size, times := uint64(p.Bytes), uint64(o.Trials*p.Repeats)
	for from := range o.senders() {
		switch to := 1 - from; {
		case o.Put:
			plan.Put(members, from, to, size, times)
		case o.Get:
			plan.Get(members, to, from, size, times)
		case o.Synchronous:
			plan.Send("MPI_Ssend", members, from, to, size, times)
		default:
			plan.Send("MPI_Send", members, from, to, size, times)
		}
	}
}
