// Package traffic works out the profiles that a workload must produce, from a
// list of its calls, and compares them with those that a monitor wrote. It needs no MPI.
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

// NewRankPlan returns a plan that keeps the traffic of one rank, and so grows
// with the job and not with its square. The other profiles are nil.
func NewRankPlan(ranks, rank int) Plan {
	plan := make(Plan, ranks)
	plan[rank] = &prof.Profile{Rank: rank, Run: prof.Run{Size: ranks}}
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

// Send adds a number of calls to a function such as MPI_Send, each of size bytes.
func (p Plan) Send(function string, comm []int, from, to int, size, times uint64) {
	if c, ok := p.call(function, comm, from, size, times); ok {
		c.flow(prof.P2P, prof.Out, comm[to], size)
	}
}

// Put adds a number of MPI_Put calls.
func (p Plan) Put(comm []int, origin, target int, size, times uint64) {
	if c, ok := p.call("MPI_Put", comm, origin, size, times); ok {
		c.flow(prof.RMA, prof.Out, comm[target], size)
	}
}

// Get adds a number of MPI_Get calls. Each is an empty request, and the data that comes back.
func (p Plan) Get(comm []int, origin, target int, size, times uint64) {
	if c, ok := p.call("MPI_Get", comm, origin, size, times); ok {
		c.flow(prof.RMA, prof.Out, comm[target], 0)
		c.flow(prof.RMA, prof.In, comm[target], size)
	}
}

// AllToAll adds a number of collectives in which each member sends size bytes to each other member.
func (p Plan) AllToAll(function string, comm []int, size, times uint64) {
	sent := size * uint64(len(comm)-1)
	for member := range comm {
		if c, ok := p.call(function, comm, member, sent, times); ok {
			c.comm.Classes[prof.AllToAll].Add(prof.Volume{Bytes: sent * times, Msgs: times})
			for _, peer := range comm {
				if peer != c.profile.Rank {
					c.flow(prof.Coll, prof.Out, peer, size)
				}
			}
		}
	}
}

// Barrier adds a number of MPI_Barrier calls.
func (p Plan) Barrier(comm []int, times uint64) { p.AllToAll("MPI_Barrier", comm, 0, times) }

// caller is a rank that makes the same call on a communicator a number of times.
type caller struct {
	profile *prof.Profile
	comm    *prof.Comm
	times   uint64
}

// call adds calls that each move so many bytes, unless the plan leaves that
// member out.
func (p Plan) call(function string, comm []int, member int, bytes, times uint64) (c caller, ok bool) {
	profile := p[comm[member]]
	if profile == nil {
		return caller{}, false
	}
	profile.Calls = append(profile.Calls, prof.Call{Function: function, Calls: times, Bytes: bytes * times})
	return caller{profile, commOf(profile, prof.GroupOf(comm...)), times}, true
}

func commOf(profile *prof.Profile, group prof.Group) *prof.Comm {
	hash := fnv.New64a()
	hash.Write([]byte(group.String()))
	id := prof.CommID(hash.Sum64())
	if profile.Comm(id) == nil {
		profile.Comms = append(profile.Comms, prof.Comm{ID: id, Members: group})
		profile.Normalize()
	}
	return profile.Comm(id)
}

func (c caller) flow(kind prof.Kind, dir prof.Direction, peer int, size uint64) {
	c.profile.Flows = append(c.profile.Flows, prof.Flow{
		Kind: kind, Dir: dir, Comm: c.comm.ID, Peer: peer,
		Volume: prof.Volume{Bytes: size * c.times, Msgs: c.times},
		Sizes:  prof.Histogram{{Bucket: prof.Bucket(size), Msgs: c.times}},
	})
}
