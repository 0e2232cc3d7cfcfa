package findings

import (
	"cmp"
	"slices"

	"gomon/aggregate"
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

func graphOf(m *aggregate.Matrix) *graph {
	g := &graph{world: m.Size(), unit: "messages"}
	metric := aggregate.Msgs
	for c := range m.Cells() {
		if c.Bytes > 0 && c.Src != c.Dst {
			g.unit, metric = "bytes", aggregate.Bytes
			break
		}
	}
	for c := range m.Cells() {
		if weight := float64(metric.Count(c.Volume)); weight > 0 && c.Src != c.Dst {
			g.edges = append(g.edges, edge{int32(min(c.Src, c.Dst)), int32(max(c.Src, c.Dst)), weight})
			g.total += weight
		}
	}
	slices.SortFunc(g.edges, func(x, y edge) int { return int(cmp.Or(x.a-y.a, x.b-y.b)) })
	merged, nodes := g.edges[:0], map[int32]int32{}
	for _, e := range g.edges {
		if n := len(merged) - 1; n >= 0 && merged[n].a == e.a && merged[n].b == e.b {
			merged[n].weight += e.weight
		} else {
			merged = append(merged, e)
			nodes[e.a], nodes[e.b] = 0, 0
		}
	}
	g.edges = merged
	for rank := range nodes {
		g.ranks = append(g.ranks, int(rank))
	}
	slices.Sort(g.ranks)
	for node, rank := range g.ranks {
		nodes[int32(rank)] = int32(node)
	}
	for i := 0; len(g.ranks) < g.world && i < len(g.edges); i++ {
		e := &g.edges[i]
		e.a, e.b = nodes[e.a], nodes[e.b]
	}
	return g
}

// loads returns what each node sends and receives.
func (g *graph) loads() []float64 {
	loads := make([]float64, len(g.ranks))
	for _, e := range g.edges {
		loads[e.a] += e.weight
		loads[e.b] += e.weight
	}
	return loads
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
