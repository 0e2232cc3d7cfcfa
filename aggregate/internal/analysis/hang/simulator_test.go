package hang

import (
	"slices"
	"time"

	"gomon/aggregate"
	"gomon/monitor/prof"
	"gomon/workloads/tests/hangs"
)

var (
	functions = []string{"MPI_Send", "MPI_Ssend", "MPI_Recv", "MPI_Isend", "MPI_Irecv", "MPI_Waitall", "MPI_Barrier", "MPI_Allreduce", "MPI_Finalize"}
	epoch     = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
)

func siteOf(function string) int { return slices.Index(functions, function) }

// idleRank returns a running rank that has made no call for a minute.
func idleRank(rank, size int) aggregate.Profile {
	timing := &prof.Timing{}
	for i, function := range functions {
		timing.Sites = append(timing.Sites, prof.Site{Function: function, Address: prof.Address{Object: prof.NoObject, Offset: uint64(i)}})
	}
	return aggregate.Profile{Live: true, Profile: &prof.Profile{
		Rank: rank, Run: prof.Run{Size: size}, Phase: prof.Phase{End: epoch, Flags: prof.CutShort}, Timing: timing,
		State: &prof.State{Idle: time.Minute, Threads: []prof.Thread{{For: time.Minute}}},
	}}
}

func runOf(profiles []aggregate.Profile) *aggregate.Run {
	whole := &aggregate.Phase{Profiles: profiles}
	for _, p := range profiles {
		whole.Flags |= p.Phase.Flags
	}
	return &aggregate.Run{Size: profiles[0].Run.Size, Origin: aggregate.Gomon, Whole: whole}
}

type request struct {
	prof.Await
	owner int
	done  bool
}

type process struct {
	aggregate.Profile
	ops      []hangs.Op // those still to come, the current one first
	requests []*request
	entered  map[prof.CommID][]string
	unmet    []*request // receives, and messages that have come for it
}

// simulate runs a program by MPI's rules of matching, until no rank can go on.
// Only MPI_Ssend waits for its receive.
func simulate(program hangs.Program) (run *aggregate.Run, ended bool) {
	size := len(program)
	world, profiles := make([]*process, size), make([]aggregate.Profile, size)
	for rank := range world {
		p := idleRank(rank, size)
		all, half := prof.Group{{Count: size, Step: 1}}, prof.Group{{First: rank % 2, Count: (size + 1 - rank%2) / 2, Step: 2}}
		p.Comms = []prof.Comm{{ID: 1, Members: all}, {ID: 2, Members: all}, {ID: prof.CommID(3 + rank%2), Members: half}}
		profiles[rank] = p
		world[rank] = &process{Profile: p, ops: append(slices.Clone(program[rank]), hangs.Op{Call: "MPI_Finalize"}), entered: map[prof.CommID][]string{}}
	}
	for moved := true; moved; {
		moved = false
		for _, p := range world {
			for p.step(world) {
				moved = true
			}
		}
	}
	ended = true
	for _, p := range world {
		p.Normalize()
		ended = ended && len(p.ops) == 1
	}
	return runOf(profiles), ended
}

// step begins or ends a call, if it can.
func (p *process) step(world []*process) bool {
	op, t := p.ops[0], &p.State.Threads[0]
	comm := p.Comms[op.Comm]
	switch {
	case op.Call == hangs.Spin:
		return false
	case !t.Inside:
		t.Site, t.Inside, t.Awaits = siteOf(op.Call), true, nil
		p.begin(op, comm.ID, world)
		return true
	case op.Call == "MPI_Finalize":
		return false
	case op.IsCollective():
		number := len(p.entered[comm.ID])
		for member := range comm.Members.Ranks() {
			if calls := world[member].entered[comm.ID]; len(calls) < number || calls[number-1] != op.Call {
				return false
			}
		}
	case t.Awaits == nil:
	case slices.ContainsFunc(p.requests, func(r *request) bool { return !r.done }):
		return false
	default:
		if op.Call != "MPI_Waitall" {
			p.count(t.Awaits[0])
		}
		p.requests = nil
	}
	t.Inside, p.ops = false, p.ops[1:]
	return true
}

func (p *process) begin(op hangs.Op, comm prof.CommID, world []*process) {
	t, s := &p.State.Threads[0], p.State
	r := &request{Await: prof.Await{Kind: prof.Receive, Comm: comm, Peer: op.Peer, Tag: op.Tag, Site: prof.NoSite}, owner: p.Rank}
	switch op.Call {
	case "MPI_Finalize":
		return
	case "MPI_Waitall":
		for _, r := range p.requests {
			t.Awaits = append(t.Awaits, r.Await)
		}
		return
	case "MPI_Barrier", "MPI_Allreduce":
		p.entered[comm] = append(p.entered[comm], op.Call)
		number := len(p.entered[comm])
		s.Collectives = append(slices.DeleteFunc(s.Collectives, func(c prof.Collective) bool { return c.Comm == comm }),
			prof.Collective{Comm: comm, Count: uint64(number), Site: t.Site})
		t.Awaits = []prof.Await{{Kind: prof.Collectively, Comm: comm, Peer: prof.AnyPeer, Tag: number, Site: prof.NoSite}}
		return
	case "MPI_Recv", "MPI_Irecv":
		if op.Peer == hangs.Any {
			r.Peer = prof.AnyPeer
		}
		p.match(r)
	default:
		r.Kind, r.done = prof.Send, op.Call != "MPI_Ssend"
		s.LastSent = append(slices.DeleteFunc(s.LastSent, func(a prof.Await) bool { return a.Peer == r.Peer }), r.Await)
		world[op.Peer].match(r)
	}
	if p.requests = append(p.requests, r); op.Call == "MPI_Isend" || op.Call == "MPI_Irecv" {
		r.Site = t.Site
		p.count(r.Await)
	} else {
		t.Awaits = []prof.Await{r.Await}
	}
}

func (p *process) match(r *request) {
	for i, other := range p.unmet {
		send, receive := r, other
		if r.Kind == prof.Receive {
			send, receive = other, r
		}
		if r.Kind != other.Kind && r.Comm == other.Comm && r.Tag == other.Tag && (receive.Peer == send.owner || receive.Peer == prof.AnyPeer) {
			r.done, other.done, p.unmet = true, true, slices.Delete(p.unmet, i, i+1)
			return
		}
	}
	p.unmet = append(p.unmet, r)
}

func (p *process) count(a prof.Await) {
	if a.Kind == prof.Send {
		p.Flows = append(p.Flows, prof.Flow{Comm: a.Comm, Peer: a.Peer, Volume: prof.Volume{Msgs: 1}})
	} else if i := slices.IndexFunc(p.State.Posted, func(c prof.Posted) bool { return c.Comm == a.Comm && c.Peer == a.Peer }); i >= 0 {
		p.State.Posted[i].Count++
	} else {
		p.State.Posted = append(p.State.Posted, prof.Posted{Comm: a.Comm, Peer: a.Peer, Count: 1})
	}
}
