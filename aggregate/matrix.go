package aggregate

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"gomon/aggregate/internal/group"
	"gomon/monitor/prof"
)

// Cell is the traffic from one world rank to another, as the data flows, or the time that the first waited for the second.
type Cell struct {
	Src, Dst int
	Amount
}

func trafficCell(src, dst int, v prof.Volume) Cell { return Cell{src, dst, Amount{Volume: v}} }

// Matrix is the directed traffic between the ranks of a phase. Its room grows
// with the records of the files: a uniform collective stays one entry until
// Cells is asked for its pairs.
type Matrix struct {
	Phase   *Phase
	Query   Query // with its Kinds filled in
	Foreign Total // to and from other worlds, which have no row or column

	Waits       bool     // it holds waiting, and no traffic
	UnknownPeer WaitTime // the waiting that cannot be attributed to a rank

	cells   []Cell        // by source and destination
	uniform []uniformFlow // by rank
	implied int           // the pairs that the uniform flows stand for, with repeats
}

// uniformFlow is the same volume between a rank and each of its peers in a communicator.
type uniformFlow struct {
	rank, peers int
	dir         prof.Direction
	comm        *prof.Comm
	prof.Volume
}

// groupID is equal for equal groups, since the loader shares them.
func groupID(c *prof.Comm) *prof.Span { return &c.PeerGroup()[0] }

// FlowsOf yields each profile's flows of each of the kinds.
func (p *Phase) FlowsOf(kinds prof.Kinds) iter.Seq2[*prof.Profile, []prof.Flow] {
	return func(yield func(*prof.Profile, []prof.Flow) bool) {
		for _, profile := range p.Profiles {
			for kind := range prof.NumKinds {
				if kinds.Has(kind) && !yield(profile.Profile, profile.FlowsOf(kind)) {
					return
				}
			}
		}
	}
}

func (p *Phase) countFlows(kinds prof.Kinds) (plain, uniform int) {
	for profile, flows := range p.FlowsOf(kinds) {
		plain += len(flows)
		for i := 0; profile.Version > 0 && i < len(flows); i++ { // Open MPI's are many, and none is uniform
			if flows[i].Uniform() {
				plain, uniform = plain-1, uniform+1
			}
		}
	}
	return plain, uniform
}

// Matrix adds up the traffic that q selects.
func (p *Phase) Matrix(q Query) (*Matrix, error) {
	q, err := p.resolve(q)
	switch {
	case err != nil:
		return nil, err
	case len(q.Comms) > 0:
		return p.sumMatrix(q), nil
	}
	return Recall(p.Memo, q.Kinds, func() *Matrix { return p.sumMatrix(q) }), nil
}

// WaitMatrix returns a matrix of the given waits, each from the rank that waited to its peer.
func (p *Phase) WaitMatrix(q Query, waits iter.Seq[Cell]) *Matrix {
	m := &Matrix{Phase: p, Query: q, Waits: true}
	for c := range waits {
		switch c.Dst {
		case prof.Foreign:
			m.Foreign.Waited += c.Waited
		case prof.UnknownPeer:
			m.UnknownPeer += c.Waited
		default:
			m.cells = append(m.cells, c)
		}
	}
	m.cells = mergeCells(m.cells, p.Size)
	return m
}

// Holds returns an error unless the matrix is one of waits for Wait, and one of traffic for any other metric.
func (m *Matrix) Holds(metric Metric) error {
	if m.Waits != (metric == Wait) {
		return fmt.Errorf("the matrix does not hold the metric %s", MetricNames[metric])
	}
	return nil
}

// sumMatrix takes a query that is resolved.
func (p *Phase) sumMatrix(q Query) *Matrix {
	type uniformKey struct {
		rank, peers int
		dir         prof.Direction
		group       *prof.Span
	}
	cells, uniform := p.countFlows(q.Kinds)
	uniform /= max(1, len(p.Parts)) // phases mostly repeat each other's
	uniformIndex := make(map[uniformKey]int, uniform)
	m := &Matrix{Phase: p, Query: q, cells: make([]Cell, 0, cells), uniform: make([]uniformFlow, 0, uniform)}
	for profile, flows := range p.FlowsOf(q.Kinds) {
		for i := range flows {
			f := &flows[i]
			if !q.Admits(f.Comm) || f.Volume == (prof.Volume{}) {
				continue
			}
			local, foreign := profile.Reach(f)
			if foreign > 0 {
				m.Foreign.Include(f.Volume, foreign)
			}
			switch {
			case local == 0:
			case f.Uniform():
				comm := profile.Comm(f.Comm)
				key := uniformKey{profile.Rank, f.Peer, f.Dir, groupID(comm)}
				at, found := uniformIndex[key]
				if !found {
					at, uniformIndex[key] = len(m.uniform), len(m.uniform)
					m.uniform = append(m.uniform, uniformFlow{rank: profile.Rank, peers: f.Peer, dir: f.Dir, comm: comm})
					m.implied += local
				}
				m.uniform[at].Add(f.Volume)
			case f.Dir == prof.In:
				m.cells = append(m.cells, trafficCell(f.Peer, profile.Rank, f.Volume))
			default:
				m.cells = append(m.cells, trafficCell(profile.Rank, f.Peer, f.Volume))
			}
		}
	}
	m.cells = mergeCells(m.cells, p.Size)
	slices.SortFunc(m.uniform, func(a, b uniformFlow) int { return cmp.Compare(a.rank, b.rank) })
	return m
}

// mergeCells sorts the cells and adds up those of one pair.
func mergeCells(cells []Cell, size int) []Cell {
	if len(cells) >= size {
		return mergeRows(cells, size)
	}
	slices.SortFunc(cells, func(a, b Cell) int { return cmp.Or(a.Src-b.Src, a.Dst-b.Dst) })
	merged := cells[:0]
	for _, c := range cells {
		if n := len(merged) - 1; n >= 0 && merged[n].Src == c.Src && merged[n].Dst == c.Dst {
			merged[n].Add(c.Amount)
		} else {
			merged = append(merged, c)
		}
	}
	return merged
}

// mergeRows is mergeCells in linear time, for room in proportion to the ranks.
func mergeRows(cells []Cell, size int) []Cell {
	if !slices.IsSortedFunc(cells, func(a, b Cell) int { return a.Src - b.Src }) {
		cells = bySource(cells, size)
	}
	merged, row := cells[:0], rowSum{amounts: make([]Amount, size)}
	for next := 0; next < len(cells); {
		src := cells[next].Src
		for ; next < len(cells) && cells[next].Src == src; next++ {
			row.add(cells[next].Dst, cells[next].Amount)
		}
		row.drain(src, func(c Cell) bool {
			merged = append(merged, c)
			return true
		})
	}
	return merged
}

// bySource is a counting sort.
func bySource(cells []Cell, size int) []Cell {
	sorted, next := make([]Cell, len(cells)), make([]int, size+1)
	for i := range cells {
		next[cells[i].Src+1]++
	}
	for src := range size {
		next[src+1] += next[src]
	}
	for _, c := range cells {
		sorted[next[c.Src]] = c
		next[c.Src]++
	}
	return sorted
}

// Size returns the number of rows and of columns.
func (m *Matrix) Size() int { return m.Phase.Size }

// Empty reports whether no pair has traffic.
func (m *Matrix) Empty() bool { return len(m.cells) == 0 && len(m.uniform) == 0 }

// Implied returns at most how many pairs the uniform collectives stand for.
// Cells takes time for each of them.
func (m *Matrix) Implied() int { return min(m.implied, m.Size()*m.Size()) }

// MaxCells returns at most how many pairs Cells yields.
func (m *Matrix) MaxCells() int { return len(m.cells) + m.Implied() }

// Cells yields the pairs that have traffic, by source and then destination. It
// holds no more than a row takes.
func (m *Matrix) Cells() iter.Seq[Cell] {
	if len(m.uniform) == 0 {
		return slices.Values(m.cells)
	}
	if len(m.cells)+m.implied <= m.Size() { // then a row is more than all of them
		return slices.Values(m.spelledOut())
	}
	return func(yield func(Cell) bool) {
		row := rowSum{amounts: make([]Amount, m.Size())}
		cells, uniform, inflows := m.cells, m.uniform, m.inflows()
		for src := range m.Size() {
			for ; len(cells) > 0 && cells[0].Src == src; cells = cells[1:] {
				row.add(cells[0].Dst, cells[0].Amount)
			}
			for ; len(uniform) > 0 && uniform[0].rank == src; uniform = uniform[1:] {
				if f := &uniform[0]; f.dir == prof.Out {
					for dst := range f.comm.Peers(src, f.peers) {
						row.add(dst, Amount{Volume: f.Volume})
					}
				}
			}
			for _, group := range inflows[src] {
				for _, f := range group {
					if f.drawsFrom(src) {
						row.add(f.rank, Amount{Volume: f.Volume})
					}
				}
			}
			if !row.drain(src, yield) {
				return
			}
		}
	}
}

// spelledOut returns all cells, those that uniform flows stand for included.
func (m *Matrix) spelledOut() []Cell {
	cells := append(make([]Cell, 0, len(m.cells)+m.implied), m.cells...)
	for _, f := range m.uniform {
		for peer := range f.comm.Peers(f.rank, f.peers) {
			switch {
			case peer == prof.Foreign:
			case f.dir == prof.In:
				cells = append(cells, trafficCell(peer, f.rank, f.Volume))
			default:
				cells = append(cells, trafficCell(f.rank, peer, f.Volume))
			}
		}
	}
	return mergeCells(cells, m.Size())
}

// inflows returns, for each rank, the inward uniform flows of the groups that it is in.
func (m *Matrix) inflows() map[int][][]uniformFlow {
	inward := slices.DeleteFunc(slices.Clone(m.uniform), func(f uniformFlow) bool { return f.dir == prof.Out })
	byMember := map[int][][]uniformFlow{}
	for _, group := range group.By(inward, func(f uniformFlow) *prof.Span { return groupID(f.comm) }) {
		for rank := range group[0].comm.PeerGroup().Ranks() {
			byMember[rank] = append(byMember[rank], group)
		}
	}
	return byMember
}

// drawsFrom reports whether a member of the uniform flow's peer group is one of its peers.
func (f *uniformFlow) drawsFrom(member int) bool {
	if f.peers == prof.AllPeers {
		return member != f.rank
	}
	return f.comm.CountPeers(member, f.peers) < f.comm.CountPeers(f.rank, f.peers)
}

// rowSum adds up a row in time proportional to its cells.
type rowSum struct {
	amounts []Amount
	used    []int
}

func (r *rowSum) add(dst int, v Amount) {
	if dst == prof.Foreign {
		return
	}
	if r.amounts[dst] == (Amount{}) {
		r.used = append(r.used, dst)
	}
	r.amounts[dst].Add(v)
}

func (r *rowSum) drain(src int, yield func(Cell) bool) bool {
	if len(r.used) < len(r.amounts)/8 {
		slices.Sort(r.used)
	} else { // a full row is quicker to walk than to sort
		r.used = r.used[:0]
		for dst := range r.amounts {
			if r.amounts[dst] != (Amount{}) {
				r.used = append(r.used, dst)
			}
		}
	}
	for _, dst := range r.used {
		if !yield(Cell{src, dst, r.amounts[dst]}) {
			return false
		}
		r.amounts[dst] = Amount{}
	}
	r.used = r.used[:0]
	return true
}

// Rows yields every row in full, zeros included. It reuses the slice.
func (m *Matrix) Rows() iter.Seq2[int, []Amount] {
	return func(yield func(int, []Amount) bool) {
		row, src := make([]Amount, m.Size()), 0
		advance := func(to int) bool {
			for ; src < to; src++ {
				if !yield(src, row) {
					return false
				}
				clear(row)
			}
			return true
		}
		for c := range m.Cells() {
			if !advance(c.Src) {
				return
			}
			row[c.Dst] = c.Amount
		}
		advance(m.Size())
	}
}

// Heaviest returns the n largest cells, largest first, and how many cells there are.
func (m *Matrix) Heaviest(n int, metric Metric) (top []Cell, pairs int) {
	trim := func() {
		slices.SortStableFunc(top, func(a, b Cell) int { return metric.compare(b.Amount, a.Amount) })
		top = top[:min(n, len(top))]
	}
	var floor *Cell // the least of n cells that have been seen
	for c := range m.Cells() {
		pairs++
		if floor != nil && metric.compare(c.Amount, floor.Amount) <= 0 {
			continue
		}
		if top = append(top, c); n > 0 && len(top)/2 >= n {
			trim()
			floor = new(top[n-1])
		}
	}
	trim()
	return top, pairs
}
