package report

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gomon/aggregate"
	"gomon/aggregate/load"
	"gomon/internal/must"
	"gomon/monitor/prof"
)

func flow(kind prof.Kind, dir prof.Direction, comm prof.CommID, peer int, size, msgs uint64) prof.Flow {
	return prof.Flow{Kind: kind, Dir: dir, Comm: comm, Peer: peer,
		Volume: prof.Volume{Bytes: size * msgs, Msgs: msgs}, Sizes: prof.Histogram{{Bucket: prof.Bucket(size), Msgs: msgs}}}
}

func send(peer int, size, msgs uint64) prof.Flow {
	return flow(prof.P2P, prof.Out, prof.WorldComm, peer, size, msgs)
}

func allreduce(size, calls uint64) prof.Flow {
	return flow(prof.Coll, prof.Out, prof.WorldComm, prof.AllPeers, size, calls)
}

// makeRun loads the profiles that fill completes and keeps.
func makeRun(t testing.TB, ranks, phases int, fill func(p *prof.Profile) (keep bool)) *aggregate.Run {
	t.Helper()
	start := time.Date(2026, 1, 5, 9, 30, 0, 0, time.UTC)
	var text bytes.Buffer
	for i := range ranks * phases {
		rank, phase := i%ranks, 1+i/ranks
		p := &prof.Profile{
			Rank: rank, Observed: aggregate.App.Kinds() | aggregate.Wire.Kinds(),
			Run:   prof.Run{Size: ranks, Job: "j1", Host: "node0", PID: 100 + rank, Start: start, Command: "./solver", Library: "MPICH 4.0.2"},
			Phase: prof.Phase{Index: phase, Prefix: fmt.Sprint("phase_", phase), Begin: start, End: start.Add(time.Second)},
			Comms: []prof.Comm{{ID: prof.WorldComm, Name: "world", Members: prof.Group{{First: 0, Count: ranks, Step: 1}}}},
		}
		if fill(p) {
			p.Phase.Flags |= prof.Compact // or each collective is a line for each peer
			p.Normalize()
			text.Write(prof.Marshal(p))
		}
	}
	runs, err := load.Loader{Stdin: &text, Warn: t.Errorf}.Load([]string{"-"})
	must.Succeed(t, err)
	return runs[0]
}

func render(t testing.TB, l limits, run *aggregate.Run) []byte {
	t.Helper()
	var html bytes.Buffer
	_, err := l.write(&html, run, Options{Phases: run.Phases, Total: run.Total()})
	must.Succeed(t, err)
	return html.Bytes()
}

// smallJob has 8 ranks, dealt in turn to 2 hosts. Phase 1 is a ring, in which rank 0
// sends more than a float can hold. Phase 2 has an allreduce, a gather and a get.
func smallJob(p *prof.Profile) bool {
	const pair prof.CommID = 0xabc
	p.Run.Host = fmt.Sprint("node", p.Rank%2)
	if p.Phase.Index == 1 {
		p.Flows = []prof.Flow{send((p.Rank+1)%8, 100, uint64(10+p.Rank))}
		if p.Rank == 0 {
			p.Flows = []prof.Flow{send(1, 1<<53+1, 1), send(4, 0, 3), send(5, 1, 1)}
		}
		return true
	}
	p.Phase.Name = "solve"
	p.Flows = []prof.Flow{allreduce(8, 5), flow(prof.Internal, prof.Out, prof.NoComm, p.Rank^1, 8, 7)}
	p.Calls = []prof.Call{{Function: "MPI_Allreduce", Calls: 5, Bytes: 280}}
	switch p.Rank {
	case 0:
		p.Flows = append(p.Flows, flow(prof.Coll, prof.In, prof.WorldComm, prof.AllPeers, 1000, 1))
	case 2:
		p.Comms = append(p.Comms, prof.Comm{ID: pair, Name: "pair", Members: prof.GroupOf(2, 3)})
		p.Flows = append(p.Flows, flow(prof.RMA, prof.In, pair, 3, 300, 2))
	}
	return true
}

// stencil is a torus of a side cubed, 64 ranks to a host, with a world allreduce.
// Its counts are random, so that they do not pack well.
func stencil(side int) func(*prof.Profile) bool {
	r := rand.New(rand.NewPCG(1, 2))
	return func(p *prof.Profile) bool {
		p.Run.Host = fmt.Sprintf("node%03d", p.Rank/64)
		p.Flows = []prof.Flow{allreduce(8, 100)}
		p.Calls = []prof.Call{{Function: "MPI_Allreduce", Calls: 100, Bytes: 800 * uint64(p.Run.Size-1)}}
		for _, stride := range []int{1, side, side * side} {
			at := p.Rank / stride % side
			for _, next := range []int{(at + 1) % side, (at + side - 1) % side} {
				p.Flows = append(p.Flows, send(p.Rank+(next-at)*stride, 40_000+r.Uint64N(40_000), 900+r.Uint64N(200)))
			}
		}
		for bit := 1; bit < p.Run.Size; bit *= 2 {
			p.Flows = append(p.Flows, flow(prof.Internal, prof.Out, prof.NoComm, (p.Rank^bit)%p.Run.Size, 8, 100))
		}
		return true
	}
}

// randomJob has sends and every sort of uniform collective, on shuffled groups. It
// also returns the matrix, worked out pair by pair.
func randomJob(t testing.TB, r *rand.Rand, ranks int) (*aggregate.Run, [][]prof.Volume) {
	t.Helper()
	want, flows, comms := make([][]prof.Volume, ranks), make([][]prof.Flow, ranks), make([][]prof.Comm, ranks)
	for rank := range want {
		want[rank] = make([]prof.Volume, ranks)
	}
	record := func(rank int, kind prof.Kind, comm prof.CommID, peer int, peers []int) {
		f := flow(kind, prof.Direction(r.IntN(2)), comm, peer, r.Uint64N(1<<54), 1+r.Uint64N(2))
		flows[rank] = append(flows[rank], f)
		for _, peer := range peers {
			if f.Dir == prof.In {
				want[peer][rank].Add(f.Volume)
			} else {
				want[rank][peer].Add(f.Volume)
			}
		}
	}
	for id := prof.CommID(2); id < 6; id++ {
		order, split := r.Perm(ranks), 2+r.IntN(ranks-2)
		members, remote := order[:split], order[split:][:r.IntN(2)*(ranks-split)]
		if r.IntN(2) == 0 {
			slices.Sort(members)
		}
		for i, rank := range members {
			comms[rank] = append(comms[rank], prof.Comm{ID: id, Members: prof.GroupOf(members...), Remote: prof.GroupOf(remote...)})
			peer := r.IntN(ranks)
			record(rank, prof.RMA, prof.WorldComm, peer, []int{peer})
			switch {
			case len(remote) > 0:
				record(rank, prof.Coll, id, prof.AllPeers, remote)
			case r.IntN(2) == 0:
				record(rank, prof.Coll, id, prof.HigherPeers, members[i+1:])
			default:
				record(rank, prof.Coll, id, prof.AllPeers, slices.Concat(members[:i], members[i+1:]))
			}
		}
	}
	return makeRun(t, ranks, 1, func(p *prof.Profile) bool {
		p.Run.Host, p.Flows, p.Comms = fmt.Sprint("node", p.Rank%3), flows[p.Rank], append(p.Comms, comms[p.Rank]...)
		return true
	}), want
}

// late gives a profile of 1 s its times. The others wait 0.6 s for the late rank in MPI_Recv,
// and every rank spends an estimated 0.1 s in MPI_Test, on nobody known.
func late(rank int) func(*prof.Profile) {
	const ms = time.Millisecond
	return func(p *prof.Profile) {
		p.Timing = &prof.Timing{
			Wall: time.Second, MPI: 100 * ms, Threads: 1, Objects: []prof.Object{{Path: "/bin/solver"}},
			Sites: []prof.Site{{Function: "MPI_Test", Address: prof.Address{Offset: 0x20}, Calls: 1000, Time: 100 * ms, Deviation: 3 * ms}},
			Waits: []prof.Wait{{Peer: prof.UnknownPeer, Time: 100 * ms}},
		}
		if t := p.Timing; p.Rank != rank {
			t.MPI += 600 * ms
			t.Sites = append(t.Sites, prof.Site{Function: "MPI_Recv", Address: prof.Address{Offset: 0x40}, Calls: 10, Time: 600 * ms})
			t.Waits = append(t.Waits, prof.Wait{Site: 1, Peer: rank, Time: 600 * ms})
		}
	}
}

// timedJob is smallJob, in which rank 3 is late in phase 1 and rank 5 in phase 2.
func timedJob(p *prof.Profile) bool {
	late(1 + 2*p.Phase.Index)(p)
	return smallJob(p)
}

// timedStencil has 40 sites with random times. Six of them wait for each neighbour, and one for all ranks.
func timedStencil(side int) func(*prof.Profile) bool {
	r, traffic := rand.New(rand.NewPCG(3, 4)), stencil(side)
	return func(p *prof.Profile) bool {
		traffic(p)
		t := &prof.Timing{Wall: time.Second, Threads: 1, Objects: []prof.Object{{Path: "/bin/solver"}}}
		for i := range 40 {
			took := time.Duration(1e6 + r.Int64N(2e7))
			t.MPI += took
			t.Sites = append(t.Sites, prof.Site{Function: "MPI_Wait", Address: prof.Address{Offset: uint64(64 * (i + 1))}, Calls: 1000, Time: took, Deviation: took / 50})
			switch {
			case i == 0:
				t.Sites[i].Function = "MPI_Allreduce"
				t.Waits = append(t.Waits, prof.Wait{Kind: prof.Coll, Comm: prof.WorldComm, Peer: prof.AllPeers, Time: took})
			case i <= 36:
				t.Waits = append(t.Waits, prof.Wait{Site: i, Peer: p.Flows[1+i%6].Peer, Time: took})
			}
		}
		p.Timing = t
		return true
	}
}
