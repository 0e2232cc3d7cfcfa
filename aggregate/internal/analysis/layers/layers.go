// Package layers parts a phase's traffic and waits by kind and communicator, so that
// any choice among those can be added up later without the profiles.
package layers

import (
	"cmp"
	"slices"

	"gomon/aggregate"
	"gomon/aggregate/internal/analysis/waits"
	"gomon/aggregate/internal/group"
	"gomon/monitor/prof"
)

// Layer is the traffic or the waiting of one kind, in the communicators that have one label.
type Layer struct {
	Kind           prof.Kind
	Label          int
	Total, Foreign aggregate.Total
	UnknownPeer    aggregate.WaitTime
	Sizes          map[uint8]aggregate.Count // messages by bucket
}

// Cell is a layer's amount between two ranks, hosts, or bins of either.
type Cell struct {
	Layer int // an index of Set.Layers
	aggregate.Cell
}

// Uniform stands for collectives in which a rank has one volume with each of its peers in a group.
type Uniform struct {
	Layer  int  `json:"layer"`
	Group  int  `json:"group"`  // an index of Set.Groups
	Higher bool `json:"higher"` // only the members after the rank are its peers
	Inward bool `json:"inward"`
}

// Set is the layers of a phase.
type Set struct {
	Layers  []*Layer
	Cells   []Cell // in order
	Groups  []prof.Group
	Uniform map[Uniform]map[int]prof.Volume // by rank

	index map[[2]int]int // by kind and label
}

func (s *Set) layerOf(kind prof.Kind, label int) (int, *Layer) {
	at := group.Intern(s.index, [2]int{int(kind), label}, len(s.Layers))
	if at == len(s.Layers) {
		s.Layers = append(s.Layers, &Layer{Kind: kind, Label: label, Sizes: map[uint8]aggregate.Count{}})
	}
	return at, s.Layers[at]
}

// OfTraffic parts the flows, given a label for each communicator.
func OfTraffic(phase *aggregate.Phase, label func(prof.CommID) int) *Set {
	s, groups := &Set{index: map[[2]int]int{}, Uniform: map[Uniform]map[int]prof.Volume{}}, map[*prof.Span]int{}
	for _, p := range phase.Profiles {
		for i := range p.Flows {
			f := &p.Flows[i]
			if f.Volume == (prof.Volume{}) {
				continue
			}
			at, layer := s.layerOf(f.Kind, label(f.Comm))
			local, foreign := p.Reach(f)
			layer.add(f, local, foreign)
			switch {
			case local == 0:
			case f.Uniform():
				peers := p.Comm(f.Comm).PeerGroup()
				number := group.Index(groups, &s.Groups, &peers[0], peers) // the loader shares equal groups
				s.addUniform(Uniform{at, number, f.Peer == prof.HigherPeers, f.Dir == prof.In}, p.Rank, f.Volume)
			default:
				s.Cells = append(s.Cells, Cell{at, aggregate.FlowCell(p.Rank, f.Peer, f.Dir, f.Volume)})
			}
		}
	}
	s.Cells = merge(s.Cells)
	return s
}

func (l *Layer) add(f *prof.Flow, local, foreign int) {
	l.Total.Include(f.Volume, local)
	l.Foreign.Include(f.Volume, foreign)
	for _, bin := range f.Sizes {
		l.Sizes[bin.Bucket] = l.Sizes[bin.Bucket].Plus(aggregate.TotalOf(prof.Volume{Msgs: bin.Msgs}, local).Msgs)
	}
}

func (s *Set) addUniform(f Uniform, rank int, v prof.Volume) {
	if s.Uniform[f] == nil {
		s.Uniform[f] = map[int]prof.Volume{}
	}
	v.Add(s.Uniform[f][rank])
	s.Uniform[f][rank] = v
}

// OfWaits parts the waits. A cell leads from a rank to the one that it waited for.
func OfWaits(phase *aggregate.Phase, label func(prof.CommID) int) *Set {
	s := &Set{index: map[[2]int]int{}}
	for w := range waits.Of(phase).All() {
		at, layer := s.layerOf(w.Kind, label(w.Comm))
		switch cell := w.Cell(); w.Peer {
		case prof.Foreign:
			layer.Foreign.Waited += cell.Waited
		case prof.UnknownPeer:
			layer.UnknownPeer += cell.Waited
		default:
			s.Cells = append(s.Cells, Cell{at, cell})
		}
	}
	s.Cells = merge(s.Cells)
	return s
}

// Rebin adds up the cells by the bins of their rows and columns.
func Rebin(cells []Cell, binOf func(int) int) []Cell {
	binned := slices.Clone(cells)
	for i, c := range cells {
		binned[i].Src, binned[i].Dst = binOf(c.Src), binOf(c.Dst)
	}
	return merge(binned)
}

// merge sorts cells and adds up those of one place. The loader has made sure
// that no sum overflows.
func merge(cells []Cell) []Cell {
	order := func(a, b Cell) int { return cmp.Or(a.Layer-b.Layer, a.Src-b.Src, a.Dst-b.Dst) }
	return group.Merge(cells, order, func(sum *Cell, c Cell) { sum.Add(c.Amount) })
}
