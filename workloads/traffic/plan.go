// Package traffic works out the profiles that a workload must produce, from a
// list of its calls, and compares them with those that a monitor wrote.
package traffic

import (
	"hash/fnv"

	"gomon/monitor/prof"
)

// Plan is the profile that each rank must produce in one phase. Its methods take
// a communicator as the list of its members' world ranks, and ranks within it.
type Plan []*prof.Profile

// NewPlan returns a plan with no traffic.
func NewPlan(ranks int) Plan {
	plan := make(Plan, ranks)
	for rank := range plan {
		plan[rank] = &prof.Profile{Rank: rank, Run: prof.Run{Size: ranks}}
	}
	return plan
}

// World returns the members of MPI_COMM_WORLD.
func (p Plan) World() []int {
	world := make([]int, len(p))
	for rank := range world {
		world[rank] = rank
	}
	return world
}

// Send adds a number of MPI_Send calls, each of size bytes.
func (p Plan) Send(comm []int, from, to int, size, times uint64) {
	c := p.call("MPI_Send", comm, from, size*times, times)
	c.flow(prof.P2P, prof.Out, comm[to], size, times)
}

// Put adds an MPI_Put.
func (p Plan) Put(comm []int, origin, target int, size uint64) {
	c := p.call("MPI_Put", comm, origin, size, 1)
	c.flow(prof.RMA, prof.Out, comm[target], size, 1)
}

// Get adds an MPI_Get: an empty request, and the data that comes back.
func (p Plan) Get(comm []int, origin, target int, size uint64) {
	c := p.call("MPI_Get", comm, origin, size, 1)
	c.flow(prof.RMA, prof.Out, comm[target], 0, 1)
	c.flow(prof.RMA, prof.In, comm[target], size, 1)
}

// AllToAll adds a collective in which each member sends size bytes to each
// other member.
func (p Plan) AllToAll(function string, comm []int, size uint64) {
	bytes := size * uint64(len(comm)-1)
	for member := range comm {
		c := p.call(function, comm, member, bytes, 1)
		c.comm.Classes[prof.AllToAll].Add(prof.Volume{Bytes: bytes, Msgs: 1})
		for _, peer := range comm {
			if peer != c.profile.Rank {
				c.flow(prof.Coll, prof.Out, peer, size, 1)
			}
		}
	}
}

// caller is a rank that is using a communicator.
type caller struct {
	profile *prof.Profile
	comm    *prof.Comm
}

func (p Plan) call(function string, comm []int, member int, bytes, times uint64) caller {
	profile := p[comm[member]]
	profile.Calls = append(profile.Calls, prof.Call{Function: function, Calls: times, Bytes: bytes})

	group := prof.GroupOf(comm...)
	hash := fnv.New64a()
	hash.Write([]byte(group.String()))
	id := prof.CommID(hash.Sum64())
	if profile.Comm(id) == nil {
		profile.Comms = append(profile.Comms, prof.Comm{ID: id, Members: group})
		profile.Normalize()
	}
	return caller{profile, profile.Comm(id)}
}

func (c caller) flow(kind prof.Kind, dir prof.Direction, peer int, size, times uint64) {
	c.profile.Flows = append(c.profile.Flows, prof.Flow{
		Kind: kind, Dir: dir, Comm: c.comm.ID, Peer: peer,
		Volume: prof.Volume{Bytes: size * times, Msgs: times},
		Sizes:  prof.Histogram{{Bucket: prof.Bucket(size), Msgs: times}},
	})
}
