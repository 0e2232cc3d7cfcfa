package netpipe

import "gomon/workloads/internal/traffic"

// timingBytes is what the ranks share after each trial: three doubles.
const timingBytes = 3 * 8

// Traffic adds to a communicator of two members all that the run of a curve sent.
func (o Options) Traffic(comm traffic.Comm, curve []Point) {
	if o.Repeats == 0 {
		o.planPoint(comm, o.probe())
	}
	for _, p := range curve {
		o.planPoint(comm, p)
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

func (o Options) planPoint(comm traffic.Comm, p Point) {
	comm.Barrier(o.Trials)
	comm.AllToAll("MPI_Allreduce", timingBytes, o.Trials)
	size, times := p.Bytes, o.Trials*p.Repeats
	for from := range o.senders() {
		switch to := 1 - from; {
		case o.Put:
			comm.Put(from, to, size, times)
		case o.Get:
			comm.Get(to, from, size, times)
		case o.Synchronous:
			comm.Send("MPI_Ssend", from, to, size, times)
		default:
			comm.Send("MPI_Send", from, to, size, times)
		}
	}
}
