package report

import (
	"cmp"
	"maps"
	"slices"

	"gomon/aggregate"
	"gomon/monitor/prof"
)

// traffic is the flows of a phase, apart by all that the reader can choose.
type traffic struct {
	layers  []*layer
	cells   []cell
	groups  []prof.Group
	uniform map[uniformFlow]map[int]prof.Volume // by rank
}

// layer is the traffic of one kind in one communicator.
type layer struct {
	Kind    prof.Kind       `json:"kind"`
	Comm    int             `json:"comm"`
	Total   total           `json:"total"`
	Foreign total           `json:"foreign"`
	Sizes   map[uint8]count `json:"sizes"` // messages by bucket
}

// uniformFlow stands for collectives in which a rank has one volume with each of its
// peers in a group.
type uniformFlow struct {
	Layer  int  `json:"layer"`
	Group  int  `json:"group"`
	Higher bool `json:"higher"` // only the members after the rank are its peers
	Inward bool `json:"inward"`
}

type uniformColumns struct {
	uniformFlow
	Ranks []int `json:"ranks"` // each less the one before
	volumes
}

func (b *builder) collect(phase *aggregate.Phase) *traffic {
	t := &traffic{uniform: map[uniformFlow]map[int]prof.Volume{}}
	layers, groups := map[[2]int]int{}, map[*prof.Span]int{}
	for _, p := range phase.Profiles {
		for i := range p.Flows {
			f := &p.Flows[i]
			if f.Volume == (prof.Volume{}) {
				continue
			}
			comm := b.placeOf(f.Comm)
			at, isNew := position(layers, [2]int{int(f.Kind), comm})
			if isNew {
				t.layers = append(t.layers, &layer{Kind: f.Kind, Comm: comm, Sizes: map[uint8]count{}})
			}
			local, foreign := p.Reach(f)
			t.layers[at].add(f, local, foreign)
			switch {
			case local == 0:
			case f.Uniform():
				peers := p.Comm(f.Comm).PeerGroup()
				group, isNew := position(groups, &peers[0]) // the loader shares equal groups
				if isNew {
					t.groups = append(t.groups, peers)
				}
				t.addUniform(uniformFlow{at, group, f.Peer == prof.HigherPeers, f.Dir == prof.In}, p.Rank, f.Volume)
			case f.Dir == prof.In:
				t.cells = append(t.cells, cell{at, f.Peer, p.Rank, f.Volume})
			default:
				t.cells = append(t.cells, cell{at, p.Rank, f.Peer, f.Volume})
			}
		}
	}
	t.cells = merge(t.cells)
	return t
}

// position numbers keys in the order in which they first occur.
func position[K comparable](positions map[K]int, key K) (at int, isNew bool) {
	at, found := positions[key]
	if !found {
		at, positions[key] = len(positions), len(positions)
	}
	return at, !found
}

func (l *layer) add(f *prof.Flow, local, foreign int) {
	l.Total.include(f.Volume, local)
	l.Foreign.include(f.Volume, foreign)
	for _, bin := range f.Sizes {
		sum := total{Msgs: l.Sizes[bin.Bucket]}
		sum.include(prof.Volume{Msgs: bin.Msgs}, local)
		l.Sizes[bin.Bucket] = sum.Msgs
	}
}

func (t *traffic) addUniform(f uniformFlow, rank int, v prof.Volume) {
	if t.uniform[f] == nil {
		t.uniform[f] = map[int]prof.Volume{}
	}
	v.Add(t.uniform[f][rank])
	t.uniform[f][rank] = v
}

// uniformColumns returns the uniform flows in an order that does not vary.
func (t *traffic) uniformColumns() []uniformColumns {
	all := make([]uniformColumns, 0, len(t.uniform))
	for f, byRank := range t.uniform {
		columns, previous := uniformColumns{uniformFlow: f}, 0
		for _, rank := range slices.Sorted(maps.Keys(byRank)) {
			columns.Ranks, previous = append(columns.Ranks, rank-previous), rank
			columns.append(byRank[rank])
		}
		all = append(all, columns)
	}
	order := map[bool]int{true: 1}
	slices.SortFunc(all, func(a, b uniformColumns) int {
		return cmp.Or(a.Layer-b.Layer, a.Group-b.Group, order[a.Higher]-order[b.Higher], order[a.Inward]-order[b.Inward])
	})
	return all
}
