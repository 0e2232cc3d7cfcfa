package counters

import "gomon/monitor/prof"

// sentTooLittle reports whether a rank returned from collectives without having sent, as
// internal traffic, what only it could give. Unlike the sum over all ranks that package
// aggregate checks, this holds at any moment of a run, and needs no other rank's file.
func sentTooLittle(p *prof.Profile) bool {
	if !p.Observed.Has(prof.Internal) || p.Phase.Flags&prof.Lossy != 0 || p.Comm(prof.SharedComm) != nil {
		return false
	}
	mostPeers := 1
	for _, c := range p.Comms {
		mostPeers = max(mostPeers, c.CountPeers(p.Rank, prof.AllPeers))
	}
	var least, sent uint64
	for _, call := range p.Calls {
		switch call.Function {
		case "MPI_Bcast", "MPI_Allreduce", "MPI_Allgather", "MPI_Allgatherv": // one peer can pass it on
			least += call.Bytes / uint64(mostPeers)
		case "MPI_Scatter", "MPI_Scatterv", "MPI_Alltoall", "MPI_Alltoallv", "MPI_Alltoallw":
			least += call.Bytes
		}
	}
	for _, f := range p.FlowsOf(prof.Internal) {
		sent += f.Bytes
	}
	return sent < least
}
