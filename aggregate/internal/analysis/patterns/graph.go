package patterns

import (
	"slices"

	"gomon/aggregate"
	"gomon/aggregate/internal/group"
)

// edge is the traffic between two nodes, both ways together, with a < b.
type edge struct {
	a, b   int32
	weight float64
}

// graph is a matrix without directions, traffic to self, or ranks that are idle.
type graph struct {
	ranks []int // by node
	world int
	edges []edge
	total float64
	unit  string // bytes; messages where all are empty
}

// graphOf is empty if ranks have no profile: they would look idle, and the rest
// like another shape.
func graphOf(m *aggregate.Matrix) *graph {
	g := &graph{world: m.Size(), unit: "messages"}
	if len(m.Phase.Missing) > 0 {
		return g
	}
	metric := aggregate.Msgs
	for c := range m.Cells() {
		if c.Bytes > 0 && c.Src != c.Dst {
			g.unit, metric = "bytes", aggregate.Bytes
			break
		}
	}
	g.edges = make([]edge, 0, m.MaxCells())
	for c := range m.Cells() {
		if weight := float64(metric.Count(c.Volume)); weight > 0 && c.Src != c.Dst {
			g.edges = append(g.edges, edge{int32(min(c.Src, c.Dst)), int32(max(c.Src, c.Dst)), weight})
			g.total += weight
		}
	}
	// By a and then b, without comparing: a report may have a million edges in each of its phases.
	g.edges = group.SortedBelow(g.edges, func(e *edge) int { return int(e.b) }, g.world)
	g.edges = group.SortedBelow(g.edges, func(e *edge) int { return int(e.a) }, g.world)
	merged, busy := g.edges[:0], make([]bool, g.world)
	for _, e := range g.edges {
		if n := len(merged) - 1; n >= 0 && merged[n].a == e.a && merged[n].b == e.b {
			merged[n].weight += e.weight
		} else {
			merged = append(merged, e)
			busy[e.a], busy[e.b] = true, true
		}
	}
	g.edges = merged
	nodes := make([]int32, g.world)
	for rank := range busy {
		if busy[rank] {
			nodes[rank], g.ranks = int32(len(g.ranks)), append(g.ranks, rank)
		}
	}
	for i, e := range g.edges {
		g.edges[i].a, g.edges[i].b = nodes[e.a], nodes[e.b]
	}
	return g
}

// loads returns what each node sends and receives, and how many neighbours it has.
func (g *graph) loads() (loads, links []float64) {
	loads, links = make([]float64, len(g.ranks)), make([]float64, len(g.ranks))
	for _, e := range g.edges {
		loads[e.a] += e.weight
		loads[e.b] += e.weight
		links[e.a]++
		links[e.b]++
	}
	return loads, links
}

// heavy returns the edges that are more than incidental.
func (g *graph) heavy() []edge {
	// The mean as a byte sees it, which a great many slight edges do not drag down.
	typical := 0.0
	for _, e := range g.edges {
		typical += e.weight * e.weight / g.total
	}
	return slices.DeleteFunc(slices.Clone(g.edges), func(e edge) bool { return e.weight < incidental*typical })
}

func weightOf(edges []edge) (sum float64) {
	for _, e := range edges {
		sum += e.weight
	}
	return sum
}
