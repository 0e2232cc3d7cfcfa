package place

import (
	"fmt"
	"slices"

	"gomon/aggregate"
)

// The work of a search, in the units of graph.bulk.
const baseWork, workPerRank = 6 << 20, 600

// Options say what to lower, and how.
type Options struct {
	Metric aggregate.Metric // Bytes or Msgs
	Packed bool             // propose no gaps: fill one node, and one socket, after the other
}

// Figure is the traffic that leaves its node under one placement.
type Figure struct {
	OffNode aggregate.Count `json:"off_node"`
	Share   float64         `json:"share"` // of all traffic, from 0 to 1
}

// Seat is the place of a rank.
type Seat struct {
	Node   int `json:"node"`
	Socket int `json:"socket"`
	Slot   int `json:"slot"` // within the socket, or the node if sockets do not matter
}

// Plan is a placement, and how it compares.
type Plan struct {
	Machine Machine
	Metric  aggregate.Metric
	Seats   []Seat // by rank

	Total                    aggregate.Count
	Now                      *Figure // nil unless the profiles name all hosts
	NowFits                  bool    // whether the machine has room for that placement
	Block, RoundRobin, After Figure
	// Traffic between the sockets of a node: with its ranks in order, and after.
	SocketsInOrder, SocketsAfter aggregate.Count
}

// Gain returns how much less traffic leaves the nodes, and what share of the old traffic that is.
// It compares with the recorded placement if the machine has room for that, and otherwise with block order.
func (p *Plan) Gain() (aggregate.Count, float64) {
	if p.NowFits {
		return saving(p.Now.OffNode, p.After.OffNode)
	}
	return saving(p.Block.OffNode, p.After.OffNode)
}

// SocketGain is like Gain, for the traffic between the sockets of a node.
func (p *Plan) SocketGain() (aggregate.Count, float64) {
	return saving(p.SocketsInOrder, p.SocketsAfter)
}

func saving(before, after aggregate.Count) (aggregate.Count, float64) {
	saved := before.Beyond(after)
	return saved, saved.Float() / max(1, before.Float())
}

// meter measures placements on the exact matrix. A bin is a node or a socket, and bins lists that of each rank.
type meter struct {
	matrix *aggregate.Matrix
	metric aggregate.Metric
	total  aggregate.Count
}

func newMeter(m *aggregate.Matrix, metric aggregate.Metric) meter {
	exact := meter{matrix: m, metric: metric}
	exact.total = exact.within(make([]int, m.Size()))
	return exact
}

func (m meter) within(bins []int) aggregate.Count {
	t := m.matrix.Within(bins)
	if m.metric == aggregate.Msgs {
		return t.Msgs
	}
	return t.Bytes
}

func (m meter) crossing(bins []int) aggregate.Count { return m.total.Beyond(m.within(bins)) }

func (m meter) figure(nodeOf []int) Figure {
	off := m.crossing(nodeOf)
	return Figure{off, off.Float() / max(1, m.total.Float())}
}

// best returns the first of the placements with the least traffic between bins.
func (m meter) best(placements ...[]int) []int {
	return slices.MinFunc(placements, func(a, b []int) int { return m.crossing(a).Big().Cmp(m.crossing(b).Big()) })
}

// Place finds a placement on a machine from Shape.Machine. It is never worse
// than the recorded one, block order or round-robin order, and without a gain
// it keeps the nodes that Plan.Gain compares with.
func Place(m *aggregate.Matrix, machine Machine, o Options) (*Plan, error) {
	if m.Size() > MaxRanks {
		return nil, fmt.Errorf("the job has %d ranks, and the limit for a placement is %d", m.Size(), MaxRanks)
	}
	exact, slots := newMeter(m, o.Metric), machine.Slots()
	block, roundRobin := fill(slots, upTo(len(slots)), m.Size()), deal(slots, m.Size())
	p := &Plan{Machine: machine, Metric: o.Metric, Total: exact.total, Block: exact.figure(block), RoundRobin: exact.figure(roundRobin)}
	known := [][]int{block, roundRobin}
	if ran, hostOf, err := recorded(m); err == nil {
		p.Now = new(exact.figure(hostOf))
		if now := machine.adopt(ran, hostOf); now != nil {
			p.NowFits, known = true, slices.Insert(known, 0, now)
		}
	}

	t, work := newTraffic(m, o.Metric), baseWork+workPerRank*m.Size()
	nodeOf := exact.best(known...)
	if sum(slots) == m.Size() {
		nodeOf = exact.best(nodeOf, t.improve(nodeOf, slots, work))
	} else {
		packed := fill(slots, largestFirst(slots), m.Size())
		nodeOf = exact.best(nodeOf, t.improve(packed, ranksByBin(packed, len(slots)).sizes(), work/2))
		if !o.Packed {
			nodeOf = exact.best(nodeOf, t.improve(nodeOf, usefulSlots(slots, nodeOf), work/2))
		}
	}
	p.After = exact.figure(nodeOf)
	p.seat(t, exact, nodeOf, o.Packed, work/2)
	return p, nil
}

// usefulSlots leaves out most of a machine that is far larger than the job. It
// keeps room for the given placement and, in all, for about twice the ranks.
func usefulSlots(slots, nodeOf []int) []int {
	useful, loads, room := make([]int, len(slots)), ranksByBin(nodeOf, len(slots)).sizes(), 0
	for _, node := range largestFirst(slots) {
		if useful[node] = loads[node]; room < 2*len(nodeOf) {
			useful[node] = min(slots[node], len(nodeOf))
		}
		room += useful[node]
	}
	return useful
}

// improve searches from a placement, with at most so many ranks on each node.
func (t *traffic) improve(nodeOf, slots []int, work int) []int {
	var start parts
	var nodes []int
	for node, ranks := range ranksByBin(nodeOf, len(slots)) {
		if slots[node] > 0 {
			start, nodes = append(start, padded(ranks, slots[node])), append(nodes, node)
		}
	}
	better := make([]int, len(nodeOf))
	for i, ranks := range t.partition(start, work) {
		assign(better, ranks, nodes[i])
	}
	return better
}

// seat gives each rank a socket and a slot on its node.
func (p *Plan) seat(t *traffic, exact meter, nodeOf []int, packed bool, work int) {
	// The bin of a socket is node*sockets + socket.
	sockets := max(1, p.Machine.Sockets)
	inOrder, found := make([]int, len(nodeOf)), make([]int, len(nodeOf))
	for node, ranks := range ranksByBin(nodeOf, len(p.Machine.Nodes)) {
		var start parts
		size := p.Machine.Nodes[node].Slots / sockets
		for chunk := range slices.Chunk(ranks, size) {
			assign(inOrder, chunk, node*sockets+len(start))
			if !packed {
				chunk = padded(chunk, min(size, len(ranks)))
			}
			start = append(start, chunk)
		}
		for socket, members := range t.partition(start, work*len(ranks)/len(nodeOf)) {
			assign(found, members, node*sockets+socket)
		}
	}
	bins := exact.best(inOrder, found)
	p.SocketsInOrder = exact.crossing(inOrder).Beyond(p.After.OffNode)
	p.SocketsAfter = exact.crossing(bins).Beyond(p.After.OffNode)
	taken := map[int]int{}
	for _, bin := range bins {
		p.Seats = append(p.Seats, Seat{bin / sockets, bin % sockets, taken[bin]})
		taken[bin]++
	}
}

func ranksByBin(binOf []int, bins int) parts {
	p := make(parts, bins)
	for rank, bin := range binOf {
		p[bin] = append(p[bin], rank)
	}
	return p
}

func padded(ranks []int, size int) []int { return slices.Concat(ranks, filled(size-len(ranks), idle)) }

func assign(binOf, ranks []int, bin int) {
	for _, rank := range ranks {
		if rank != idle {
			binOf[rank] = bin
		}
	}
}

// NodeOf returns the node of each rank.
func (p *Plan) NodeOf() []int {
	nodeOf := make([]int, len(p.Seats))
	for rank, seat := range p.Seats {
		nodeOf[rank] = seat.Node
	}
	return nodeOf
}

// Ranks returns the ranks of each node, by socket and slot.
func (p *Plan) Ranks() [][]int {
	byNode := ranksByBin(p.NodeOf(), len(p.Machine.Nodes))
	for _, ranks := range byNode {
		slices.SortStableFunc(ranks, func(a, b int) int { return p.Seats[a].Socket - p.Seats[b].Socket })
	}
	return byNode
}
