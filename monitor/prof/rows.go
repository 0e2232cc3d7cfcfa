package prof

import (
	"cmp"
	"slices"
)

// Row is one of Open MPI's standard traffic lines: E, I, S, R or C.
type Row struct {
	Letter byte
	Peer   int
	Volume
	Sizes Histogram // on the first of a peer's E and I rows only
}

// Rows sums the flows into the standard lines, in the order of the file.
// Foreign peers have no row.
func (p *Profile) Rows() []Row {
	type key struct {
		letter byte
		peer   int
	}
	var rows []Row
	index := map[key]int{}
	for i := range p.Flows {
		f := &p.Flows[i]
		if f.Kind == Coll && p.Phase.Flags&Compact != 0 {
			continue
		}
		letter := p.letter(f)
		for peer := range p.Peers(f) {
			if peer == Foreign {
				continue
			}
			at, found := index[key{letter, peer}]
			if !found {
				at, index[key{letter, peer}] = len(rows), len(rows)
				rows = append(rows, Row{Letter: letter, Peer: peer})
			}
			rows[at].Add(f.Volume)
			if f.Kind == P2P || f.Kind == Internal {
				rows[at].Sizes.Add(f.Sizes)
			}
		}
	}
	for i := range rows {
		if rows[i].Letter != 'I' {
			continue
		}
		if e, found := index[key{'E', rows[i].Peer}]; found {
			rows[e].Sizes.Add(rows[i].Sizes)
			rows[i].Sizes = nil
		}
	}
	slices.SortFunc(rows, compareRows)
	return rows
}

func (p *Profile) letter(f *Flow) byte {
	switch {
	case f.Kind == Coll:
		return 'C'
	case f.Kind == RMA && f.Dir == In:
		return 'R'
	case f.Kind == RMA:
		return 'S'
	case f.Kind == Internal && p.Phase.Flags&Folded == 0:
		return 'I'
	}
	return 'E'
}

// rowOrder is Open MPI's: all E, all I, then S and R peer by peer, then all C.
var rowOrder = [256]int{'E': 0, 'I': 1, 'S': 2, 'R': 2, 'C': 3}

func compareRows(a, b Row) int {
	return cmp.Or(cmp.Compare(rowOrder[a.Letter], rowOrder[b.Letter]),
		cmp.Compare(a.Peer, b.Peer), cmp.Compare(b.Letter, a.Letter))
}
