// Package traffic works out the profiles that a workload must produce, from a
// list of its calls, and compares them with those that a monitor wrote. It needs no MPI.
package traffic

import (
	"slices"

	"gomon/monitor/prof"
)

// Plan is the profile that each rank must produce in one phase.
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

// Comm is a communicator whose calls are added to a plan. Its methods take ranks
// within it. The zero Comm has no members, and ignores all calls.
type Comm struct {
	plan    Plan
	members []int // world ranks
}

// World returns MPI_COMM_WORLD.
func (p Plan) World() Comm {
	world := Comm{plan: p}
	for rank := range p {
		world.members = append(world.members, rank)
	}
	return world
}

// Size returns the number of members.
func (c Comm) Size() int { return len(c.members) }

// Split returns the communicator of the members for which a condition holds, and that of the rest.
func (c Comm) Split(holds func(member int) bool) (those, rest Comm) {
	those.plan, rest.plan = c.plan, c.plan
	for member, rank := range c.members {
		if holds(member) {
			those.members = append(those.members, rank)
		} else {
			rest.members = append(rest.members, rank)
		}
	}
	return those, rest
}

// Send adds a number of calls to a function such as MPI_Send, each of size bytes.
func (c Comm) Send(function string, from, to, size, times int) {
	if call, ok := c.call(function, from, size, times); ok {
		call.flow(prof.P2P, prof.Out, c.members[to], size)
	}
}

// Put adds a number of MPI_Put calls.
func (c Comm) Put(origin, target, size, times int) {
	if call, ok := c.call("MPI_Put", origin, size, times); ok {
		call.flow(prof.RMA, prof.Out, c.members[target], size)
	}
}

// Get adds a number of MPI_Get calls. Each is an empty request, and the data that comes back.
func (c Comm) Get(origin, target, size, times int) {
	if call, ok := c.call("MPI_Get", origin, size, times); ok {
		call.flow(prof.RMA, prof.Out, c.members[target], 0)
		call.flow(prof.RMA, prof.In, c.members[target], size)
	}
}

// AllToAll adds a number of collectives in which each member sends size bytes to each other member.
func (c Comm) AllToAll(function string, size, times int) {
	sent := size * (c.Size() - 1)
	for member, rank := range c.members {
		if call, ok := c.call(function, member, sent, times); ok {
			call.comm.Classes[prof.AllToAll].Add(call.volume(sent))
			for _, peer := range c.members {
				if peer != rank {
					call.flow(prof.Coll, prof.Out, peer, size)
				}
			}
		}
	}
}

// Barrier adds a number of MPI_Barrier calls.
func (c Comm) Barrier(times int) { c.AllToAll("MPI_Barrier", 0, times) }

// calls are those that one rank makes alike on a communicator.
type calls struct {
	profile *prof.Profile
	comm    *prof.Comm
	times   uint64
}

// call adds calls that each move so many bytes, unless the plan leaves that member out.
func (c Comm) call(function string, member, bytes, times int) (calls, bool) {
	if c.plan == nil || c.plan[c.members[member]] == nil {
		return calls{}, false
	}
	profile := c.plan[c.members[member]]
	profile.Calls = append(profile.Calls, prof.Call{Function: function, Calls: uint64(times), Bytes: uint64(bytes * times)})
	return calls{profile, commOf(profile, prof.GroupOf(c.members...)), uint64(times)}, true
}

func commOf(profile *prof.Profile, group prof.Group) *prof.Comm {
	i := slices.IndexFunc(profile.Comms, func(c prof.Comm) bool { return slices.Equal(c.Members, group) })
	if i < 0 {
		i = len(profile.Comms)
		profile.Comms = append(profile.Comms, prof.Comm{ID: prof.SharedComm + 1 + prof.CommID(i), Members: group}) // past the ids with a fixed meaning
	}
	return &profile.Comms[i]
}

func (c calls) volume(size int) prof.Volume {
	return prof.Volume{Bytes: uint64(size) * c.times, Msgs: c.times}
}

func (c calls) flow(kind prof.Kind, dir prof.Direction, peer, size int) {
	c.profile.Flows = append(c.profile.Flows, prof.Flow{
		Kind: kind, Dir: dir, Comm: c.comm.ID, Peer: peer,
		Volume: c.volume(size), Sizes: prof.Histogram{{Bucket: prof.Bucket(uint64(size)), Msgs: c.times}},
	})
}
