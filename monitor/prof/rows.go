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
func (p *Profile) Rows() []Row { return p.rowsIn(nil) }

// rowsIn is Rows, but reuses the memory of a slice.
func (p *Profile) rowsIn(room []Row) []Row {
	rows := slices.Grow(room[:0], len(p.Flows))
	for i := range p.Flows {
		f := &p.Flows[i]
		if f.Peer == Foreign || f.Kind == Coll {
			continue
		}
		row := Row{Letter: p.letter(f), Peer: f.Peer, Volume: f.Volume}
		if f.Kind != RMA {
			row.Sizes = slices.Clone(f.Sizes)
		}
		rows = append(rows, row)
	}
	rows = mergeRows(rows)
	for i := range rows {
		if rows[i].Letter != 'I' {
			continue
		}
		if e, found := slices.BinarySearchFunc(rows, Row{Letter: 'E', Peer: rows[i].Peer}, compareRows); found {
			rows[e].Sizes.Add(rows[i].Sizes)
			rows[i].Sizes = nil
		}
	}
	if p.Phase.Flags&Compact != 0 {
		return rows
	}
	return p.appendCollectiveRows(rows)
}

// appendCollectiveRows adds up by rank where that takes no more room than the rows
// themselves, since sorting them would take most of the time of a large job.
func (p *Profile) appendCollectiveRows(others []Row) []Row {
	reach := 0
	for i := range p.Flows {
		if f := &p.Flows[i]; f.Kind == Coll {
			local, _ := p.Reach(f)
			reach += local
		}
	}
	dense := p.Run.Size > 0 && reach >= p.Run.Size/2
	var rows []Row
	if dense {
		others = slices.Grow(others, p.Run.Size)
		rows = others[len(others):][:p.Run.Size]
		clear(rows)
	}
	for i := range p.Flows {
		if f := &p.Flows[i]; f.Kind == Coll {
			for peer := range p.Peers(f) {
				if peer != Foreign && dense {
					rows[peer].Letter, rows[peer].Peer = 'C', peer
					rows[peer].Add(f.Volume)
				} else if peer != Foreign {
					rows = append(rows, Row{Letter: 'C', Peer: peer, Volume: f.Volume})
				}
			}
		}
	}
	if dense {
		rows = slices.DeleteFunc(rows, func(row Row) bool { return row.Letter == 0 })
		return others[:len(others)+len(rows)]
	}
	return append(others, mergeRows(rows)...)
}

func mergeRows(rows []Row) []Row {
	slices.SortFunc(rows, compareRows)
	merged := rows[:0]
	for _, row := range rows {
		if n := len(merged) - 1; n >= 0 && merged[n].order() == row.order() {
			merged[n].Add(row.Volume)
			merged[n].Sizes.Add(row.Sizes)
		} else {
			merged = append(merged, row)
		}
	}
	return merged
}

func (p *Profile) letter(f *Flow) byte {
	switch {
	case f.Kind == RMA && f.Dir == In:
		return 'R'
	case f.Kind == RMA:
		return 'S'
	case f.Kind == Internal && p.Phase.Flags&Folded == 0:
		return 'I'
	}
	return 'E'
}

// order is Open MPI's: all E, all I, then S and R peer by peer, then all C.
func (r *Row) order() int64 { return letterOrder[r.Letter] + int64(r.Peer)<<1 }

var letterOrder = [256]int64{'E': 0, 'I': 1 << 32, 'S': 2 << 32, 'R': 2<<32 + 1, 'C': 3 << 32}

func compareRows(a, b Row) int { return cmp.Compare(a.order(), b.order()) }
