package report

import (
	"fmt"

	"gomon/aggregate/internal/analysis/layers"
)

// grid is cells in columns of differences, which in a regular pattern repeat and
// so pack to almost nothing.
type grid struct {
	Bin    int    `json:"bin"` // ranks or hosts in a row
	Layers []int  `json:"layers"`
	Src    []int  `json:"src"`    // less the one before
	Dst    []int  `json:"dst"`    // less its source
	Waited column `json:"waited"` // ns; a grid has either these or volumes
	volumes
}

// coarsest is the side of a grid that is kept, whatever room it takes.
const coarsest = 16

// packGrid doubles the bins until the cells among so many ranks or hosts are
// within the limits.
func (b *builder) packGrid(cells []layers.Cell, items int, noun string, room int) []byte {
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
		cells = layers.Rebin(cells, func(i int) int { return i / 2 })
	}
}

func gridOf(cells []layers.Cell, bin int) grid {
	g, previous := grid{Bin: bin}, 0
	for _, c := range cells {
		g.Layers, g.Src, g.Dst = append(g.Layers, c.Layer), append(g.Src, c.Src-previous), append(g.Dst, c.Dst-c.Src)
		if c.Waited > 0 {
			g.Waited = fmt.Appendf(g.Waited, "%.0f ", float64(c.Waited))
		} else {
			g.append(c.Volume)
		}
		previous = c.Src
	}
	return g
}
