package place

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"gomon/aggregate"
	"gomon/aggregate/load"
	"gomon/monitor/prof"
)

// job is the profiles of a made-up run.
type job []*prof.Profile

func newJob(ranks int) (j job) {
	start := time.Date(2026, 1, 5, 9, 30, 0, 0, time.UTC)
	for rank := range ranks {
		j = append(j, &prof.Profile{
			Rank: rank, Run: prof.Run{Size: ranks, Job: "j", Host: "a", PID: rank + 1, Start: start}, Observed: aggregate.App.Kinds(),
			Phase: prof.Phase{Begin: start, End: start, Flags: prof.Compact},
			Comms: []prof.Comm{{ID: prof.WorldComm, Members: prof.Group{{First: 0, Count: ranks, Step: 1}}}},
		})
	}
	return j
}

func (j job) record(rank int, kind prof.Kind, comm prof.CommID, peer int, bytes uint64) {
	j[rank].Flows = append(j[rank].Flows, prof.Flow{Kind: kind, Comm: comm, Peer: peer, Volume: prof.Volume{Bytes: bytes, Msgs: 1}})
}

func (j job) send(src, dst int, bytes uint64) { j.record(src, prof.P2P, prof.WorldComm, dst, bytes) }

// allreduce makes a communicator on which each member sends so much to each other.
func (j job) allreduce(id prof.CommID, members []int, bytes uint64) {
	group := prof.GroupOf(members...)
	for _, rank := range members {
		j[rank].Comms = append(j[rank].Comms, prof.Comm{ID: id, Members: group})
		j.record(rank, prof.Coll, id, prof.AllPeers, bytes)
	}
}

func (j job) matrix(t *testing.T) *aggregate.Matrix {
	t.Helper()
	var text bytes.Buffer
	for _, p := range j {
		p.Normalize()
		text.Write(prof.Marshal(p))
	}
	runs, err := load.Loader{Stdin: &text, Warn: t.Errorf}.Load([]string{"-"})
	if err != nil {
		t.Fatal(err)
	}
	m, err := runs[0].Total().Matrix(aggregate.Query{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// planOf also checks that no seat is taken twice or lies outside the machine.
func planOf(t *testing.T, m *aggregate.Matrix, shape Shape) *Plan {
	t.Helper()
	machine, err := shape.Machine(m)
	if err != nil {
		t.Fatal(err)
	}
	p, err := Place(m, machine, Options{})
	if err != nil {
		t.Fatal(err)
	}
	taken, sockets := map[Seat]bool{}, max(1, shape.Sockets)
	for rank, seat := range p.Seats {
		if taken[seat] || seat.Socket >= sockets || seat.Slot >= machine.Nodes[seat.Node].Slots/sockets {
			t.Fatalf("rank %d cannot have %+v on %v", rank, seat, machine)
		}
		taken[seat] = true
	}
	if len(taken) != m.Size() {
		t.Fatalf("%d seats for %d ranks", len(taken), m.Size())
	}
	return p
}

func shuffledTorus(side int, seed, bytes uint64) job {
	ranks := side * side * side
	j, rank := newJob(ranks), rand.New(rand.NewPCG(seed, 1)).Perm(ranks)
	for v := range ranks {
		for stride := 1; stride < ranks; stride *= side {
			at := v / stride % side
			next := v + ((at+1)%side-at)*stride
			j.send(rank[v], rank[next], bytes)
			j.send(rank[next], rank[v], bytes)
		}
	}
	return j
}

// Cubes of 4x4x4 are the optimum, at 25%.
func TestShuffledTorus(t *testing.T) {
	for seed, bytes := range []uint64{1, 1 << 49} {
		p := planOf(t, shuffledTorus(16, uint64(seed), bytes).matrix(t), Shape{Nodes: 64, RanksPerNode: 64})
		if p.After.Share > 0.27 || p.After.Share < 0.25 || p.Block.Share < 0.95 {
			t.Errorf("%d bytes a message: from %v to %v", bytes, p.Block, p.After)
		}
	}
}

// Pair by pair, the allreduce would be a billion edges. Its total needs more than 64 bits.
func TestLargeTorusUnderAnAllreduce(t *testing.T) {
	const ranks, halo, reduced = 32768, 1 << 30, 1 << 36
	j := shuffledTorus(32, 1, halo)
	for rank := range ranks {
		j.record(rank, prof.Coll, prof.WorldComm, prof.AllPeers, reduced)
	}
	p := planOf(t, j.matrix(t), Shape{RanksPerNode: 64})
	var unavoidable aggregate.Total
	unavoidable.Include(prof.Volume{Bytes: reduced}, ranks*(ranks-64))
	if share := p.After.OffNode.Beyond(unavoidable.Bytes).Float() / (6 * ranks * halo); share < 0.25 || share > 0.27 {
		t.Errorf("%.4f of the halos leave their node", share)
	}
}

func TestCollectivesDrawTheirMembersTogether(t *testing.T) {
	const ranks, team = 2048, 128
	j := newJob(ranks)
	for id, members := range slices.Collect(slices.Chunk(rand.New(rand.NewPCG(3, 3)).Perm(ranks), team)) {
		j.allreduce(prof.CommID(2+id), members, 1000)
	}
	p := planOf(t, j.matrix(t), Shape{RanksPerNode: 64})
	if want := aggregate.CountOf(ranks * (team - 64) * 1000); p.After.OffNode != want {
		t.Errorf("%v bytes off node, want %v", p.After.OffNode, want)
	}
}

func TestSpareSlotsKeepTeamsWhole(t *testing.T) {
	j := newJob(9)
	for first := range 3 {
		j.allreduce(prof.CommID(2+first), []int{first, first + 3, first + 6}, 10)
	}
	if p := planOf(t, j.matrix(t), Shape{Nodes: 1000, RanksPerNode: 4}); !p.After.OffNode.IsZero() {
		t.Errorf("%v bytes off node with %v", p.After.OffNode, p.Seats)
	}
}

// A launcher that is given only the order puts four of these six on the first socket.
func TestPackedSocketsFillInTurn(t *testing.T) {
	j := newJob(6)
	j.allreduce(2, []int{0, 2, 4}, 10)
	j.allreduce(3, []int{1, 3, 5}, 10)
	p, err := Place(j.matrix(t), Machine{[]Node{{"a", 8}}, 2}, Options{Packed: true})
	if err != nil {
		t.Fatal(err)
	}
	for i, rank := range p.Ranks()[0] {
		if want := (Seat{0, i / 4, i % 4}); p.Seats[rank] != want {
			t.Errorf("rank %d has %+v, but will run at %+v", rank, p.Seats[rank], want)
		}
	}
	if want := aggregate.CountOf(40); p.SocketsAfter != want {
		t.Errorf("%v bytes between sockets, want %v", p.SocketsAfter, want)
	}
}

// leaving counts pair by pair.
func leaving(cells []aggregate.Cell, binOf []int) (bytes uint64) {
	for _, c := range cells {
		if binOf[c.Src] != binOf[c.Dst] {
			bytes += c.Bytes
		}
	}
	return bytes
}

// optimum tries every way to give the remaining ranks a free slot.
func optimum(cells []aggregate.Cell, nodeOf, free []int, ranks int) uint64 {
	if len(nodeOf) == ranks {
		return leaving(cells, nodeOf)
	}
	least := ^uint64(0)
	for node := range free {
		if free[node]--; free[node] >= 0 {
			least = min(least, optimum(cells, append(nodeOf, node), free, ranks))
		}
		free[node]++
	}
	return least
}

func TestRandomJobsAgainstExhaustiveSearch(t *testing.T) {
	const jobs = 100
	optimal := 0
	for seed := range uint64(jobs) {
		r := rand.New(rand.NewPCG(seed, 9))
		shape := Shape{Sockets: r.IntN(3)}
		var seats []int
		for node := range 1 + r.IntN(4) {
			slots := max(1, shape.Sockets) * (1 + r.IntN(3))
			shape.Hosts, seats = append(shape.Hosts, Node{fmt.Sprint("h", node), slots}), append(seats, filled(slots, node)...)
		}
		r.Shuffle(len(seats), func(a, b int) { seats[a], seats[b] = seats[b], seats[a] })
		ranks := min(9, max(1, len(seats)-r.IntN(3)))
		j := newJob(ranks)
		for rank, p := range j {
			p.Run.Host = "h" + strconv.Itoa(seats[rank])
			for range r.IntN(4) {
				j.send(rank, r.IntN(ranks), r.Uint64N(1000))
			}
			if ranks > 1 && r.IntN(3) == 0 {
				j.record(rank, prof.Coll, prof.WorldComm, []int{prof.AllPeers, prof.HigherPeers}[r.IntN(2)], r.Uint64N(200))
			}
		}
		j.allreduce(2, r.Perm(ranks)[:1+r.IntN(ranks)], r.Uint64N(200))
		m := j.matrix(t)
		p, cells := planOf(t, m, shape), slices.Collect(m.Cells())

		now, after := leaving(cells, seats), leaving(cells, p.NodeOf())
		if !p.NowFits || p.Now.OffNode != aggregate.CountOf(now) || p.After.OffNode != aggregate.CountOf(after) {
			t.Errorf("seed %d: reports %v and %v, want %d and %d", seed, p.Now, p.After, now, after)
		}
		if p.After.Share > min(p.Now.Share, p.Block.Share, p.RoundRobin.Share) || after == now && !slices.Equal(p.NodeOf(), seats[:ranks]) {
			t.Errorf("seed %d: moves ranks without a gain: %+v", seed, p)
		}
		var sockets []int
		for _, seat := range p.Seats {
			sockets = append(sockets, 2*seat.Node+seat.Socket)
		}
		if want := aggregate.CountOf(leaving(cells, sockets) - after); p.SocketsAfter != want || want.Float() > p.SocketsInOrder.Float() {
			t.Errorf("seed %d: between sockets %v, in order %v; want %v", seed, p.SocketsAfter, p.SocketsInOrder, want)
		}
		if again := planOf(t, m, shape); !slices.Equal(again.Seats, p.Seats) {
			t.Errorf("seed %d: %v, then %v", seed, p.Seats, again.Seats)
		}
		if after == optimum(cells, nil, p.Machine.Slots(), ranks) {
			optimal++
		}
	}
	if t.Logf("%d of %d optimal", optimal, jobs); optimal < jobs*97/100 {
		t.Error("too few")
	}
}

func TestNoGraphWithoutTrafficBetweenRanks(t *testing.T) {
	j := newJob(2)
	j.send(0, 0, 8)
	if _, err := NewGraph(j.matrix(t), aggregate.Bytes); err == nil {
		t.Error("got a graph without edges, which METIS refuses")
	}
}
