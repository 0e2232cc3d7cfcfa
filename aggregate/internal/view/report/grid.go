package report

import (
	"cmp"
	"slices"

	"gomon/monitor/prof"
)

// cell is the traffic of a layer between two ranks, hosts, or bins of either.
type cell struct {
	layer, src, dst int
	prof.Volume
}

// grid is cells in columns of differences, which in a regular pattern repeat and
// so pack to almost nothing.
type grid struct {
	Bin    int   `json:"bin"` // ranks or hosts in a row
	Layers []int `json:"layers"`
	Src    []int `json:"src"` // less the one before
	Dst    []int `json:"dst"` // less its source
	volumes
}

// coarsest is the side of a grid that is kept, whatever room it takes.
const coarsest = 16

// packGrid doubles the bins until the cells among so many ranks or hosts are
// within the limits.
func (b *builder) packGrid(cells []cell, items int, noun string, room int) []byte {
	for bin := 1; ; bin *= 2 {
		side := divideUp(items, bin)
		if side <= b.limits.side && (len(cells) <= b.limits.cells || side <= coarsest) {
			if blob := pack(gridOf(cells, bin)); len(blob) <= room || side <= coarsest {
				if bin > 1 {
					b.shorten("some heat maps are binned: a row or column is the sum of %d %s; monagg matrix gives single pairs", bin, noun)
				}
				return blob
			}
		}
		cells = rebin(cells, func(i int) int { return i / 2 })
	}
}

func gridOf(cells []cell, bin int) grid {
	g, previous := grid{Bin: bin}, 0
	for _, c := range cells {
		g.Layers, g.Src, g.Dst = append(g.Layers, c.layer), append(g.Src, c.src-previous), append(g.Dst, c.dst-c.src)
		g.append(c.Volume)
		previous = c.src
	}
	return g
}

func rebin(cells []cell, binOf func(int) int) []cell {
	binned := make([]cell, len(cells))
	for i, c := range cells {
		binned[i] = cell{c.layer, binOf(c.src), binOf(c.dst), c.Volume}
	}
	return merge(binned)
}

// merge sorts cells and adds up those of one place. The loader has made sure
// that no sum overflows.
func merge(cells []cell) []cell {
	order := func(a, b cell) int { return cmp.Or(a.layer-b.layer, a.src-b.src, a.dst-b.dst) }
	slices.SortFunc(cells, order)
	merged := cells[:0]
	for _, c := range cells {
		if last := len(merged) - 1; last >= 0 && order(merged[last], c) == 0 {
			merged[last].Add(c.Volume)
		} else {
			merged = append(merged, c)
		}
	}
	return merged
}
