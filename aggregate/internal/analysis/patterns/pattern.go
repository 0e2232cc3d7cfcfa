package patterns

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gomon/aggregate/internal/units"
)

const (
	// most is how much of the traffic a pattern must explain, and how many of its links must exist.
	most = 0.9
	// incidental is the part of a typical link's weight below which a link does not count as existing.
	incidental = 0.02
)

func (g *graph) pattern(what string) string {
	if len(g.edges) == 0 {
		return ""
	}
	shape, share := g.recognize()
	if shape == "" {
		return fmt.Sprintf("none recognised in %s; %d ranks have %.1f peers on average",
			what, len(g.ranks), 2*float64(len(g.edges))/float64(len(g.ranks)))
	}
	return fmt.Sprintf("%s, with %s of the %s %s", shape, units.Percent(share), what, g.unit)
}

// recognize returns the name of the graph's shape, and the share of the traffic that fits it.
func (g *graph) recognize() (shape string, share float64) {
	if len(g.ranks) < 2 {
		return "", 0
	}
	heavy := g.heavy()
	for _, test := range []func([]edge) (string, float64){g.pair, g.hub, g.allToAll, g.stencil, g.ring} {
		if shape, weight := test(heavy); shape != "" && weight >= most*g.total {
			if len(g.ranks) < g.world && len(g.ranks) > 2 {
				shape += fmt.Sprintf(" (on %d of the %d ranks)", len(g.ranks), g.world)
			}
			return shape, min(1, weight/g.total)
		}
	}
	return "", 0
}

// Each test returns a name, or none, and the weight of the edges that fit.

func (g *graph) pair([]edge) (string, float64) {
	if len(g.ranks) != 2 {
		return "", 0
	}
	return fmt.Sprintf("one pair, ranks %d and %d", g.ranks[0], g.ranks[1]), g.total
}

func (g *graph) hub(heavy []edge) (string, float64) {
	loads, _ := g.loads()
	center, spokes := int32(slices.Index(loads, slices.Max(loads))), 0
	for _, e := range heavy {
		if e.a == center || e.b == center {
			spokes++
		}
	}
	if spokes < 3 || float64(spokes) < most*float64(len(g.ranks)-1) {
		return "", 0
	}
	return fmt.Sprintf("a hub, rank %d with %d peers", g.ranks[center], spokes), loads[center]
}

func (g *graph) allToAll(heavy []edge) (string, float64) {
	n := float64(len(g.ranks))
	if pairs := n * (n - 1) / 2; n < 4 || float64(len(heavy)) < most*pairs {
		return "", 0
	}
	return fmt.Sprintf("all-to-all among %d ranks", len(g.ranks)), weightOf(heavy)
}

// ring finds a cycle or a path through all nodes, in any order.
func (g *graph) ring(heavy []edge) (string, float64) {
	n := len(g.ranks)
	if len(heavy) != n && len(heavy) != n-1 {
		return "", 0
	}
	neighbors := make([][]int32, n)
	for _, e := range heavy {
		neighbors[e.a], neighbors[e.b] = append(neighbors[e.a], e.b), append(neighbors[e.b], e.a)
	}
	seen, open, reached := make([]bool, n), []int32{0}, 0
	for len(open) > 0 {
		node := open[len(open)-1]
		if open = open[:len(open)-1]; len(neighbors[node]) > 2 {
			return "", 0
		}
		if !seen[node] {
			seen[node], open = true, append(open, neighbors[node]...)
			reached++
		}
	}
	switch {
	case reached < n, len(heavy) < 3:
		return "", 0
	case len(heavy) < n:
		return fmt.Sprintf("a chain (1-D stencil) of %d ranks", n), weightOf(heavy)
	}
	return fmt.Sprintf("a ring of %d ranks", n), weightOf(heavy)
}

// stencil tries each grid of two or three dimensions that the ranks could fill in order.
func (g *graph) stencil(heavy []edge) (best string, bestWeight float64) {
	n := len(g.ranks)
	// Along each dimension, rank 0 or one near it has a neighbour one stride away.
	strides := map[int]bool{n: true}
	for _, e := range heavy[:min(len(heavy), 1000)] {
		if stride := int(e.b - e.a); stride > 1 && n%stride == 0 {
			strides[stride] = true
		}
	}
	for row := 2; row < n; row++ {
		for plane := 2 * row; strides[row] && plane <= n; plane += row {
			if !strides[plane] {
				continue
			}
			sides := slices.DeleteFunc([]int{row, plane / row, n / plane}, func(side int) bool { return side == 1 })
			if shape, weight := fitGrid(heavy, sides, n); weight > bestWeight {
				best, bestWeight = shape, weight
			}
		}
	}
	return best, bestWeight
}

// fitGrid takes the sides with the fastest-varying first.
func fitGrid(heavy []edge, sides []int, n int) (shape string, weight float64) {
	var faces, corners float64
	links, wraps, diagonals := make([]int, len(sides)), make([]int, len(sides)), 0
	for _, e := range heavy {
		switch moved, along, wrapped := step(int(e.a), int(e.b), sides); {
		case moved > 1:
			corners += e.weight
			if moved == 2 && !wrapped {
				diagonals++
			}
		case moved == 1 && wrapped:
			faces += e.weight
			wraps[along]++
		case moved == 1:
			faces += e.weight
			links[along]++
		}
	}
	var names []string
	periodic, open := 0, 0
	for d, side := range slices.Backward(sides) { // as MPI_Cart_create lists them
		if float64(links[d]) < most*float64(n/side*(side-1)) {
			return "", 0
		}
		if float64(wraps[d]) >= most*float64(n/side) {
			periodic++
		} else if side > 2 {
			open++
		}
		names = append(names, strconv.Itoa(side))
	}
	if corners > faces {
		return "", 0
	}
	if float64(diagonals) < most*float64(diagonalsOf(sides, n)) {
		corners = 0 // in a small grid, nearly any link joins two corners
	}
	shape = fmt.Sprintf("a %d-D stencil, %s", len(sides), strings.Join(names, "x"))
	if periodic > 0 && open == 0 {
		shape += ", periodic"
	} else if periodic > 0 {
		shape += ", partly periodic"
	}
	if corners > 0 {
		shape += ", with diagonals"
	}
	return shape, faces + corners
}

// diagonalsOf counts those of all the squares in a grid.
func diagonalsOf(sides []int, n int) (count int) {
	for d, x := range sides {
		for _, y := range sides[:d] {
			count += 2 * (x - 1) * (y - 1) * (n / x / y)
		}
	}
	return count
}

// step returns in how many dimensions b is next to a, or 0 if it is no neighbour.
func step(a, b int, sides []int) (moved, along int, wrapped bool) {
	for d, side := range sides {
		distance := max(a%side-b%side, b%side-a%side)
		a, b = a/side, b/side
		if distance > 1 && distance != side-1 {
			return 0, 0, false
		}
		if distance > 0 {
			moved, along, wrapped = moved+1, d, wrapped || distance > 1
		}
	}
	return moved, along, wrapped
}
