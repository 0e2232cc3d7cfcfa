package place

import (
	"math/rand/v2"
	"slices"
)

// graph is undirected, with each edge stored at both ends.
type graph struct {
	first []int // where the arcs of each vertex start, and where the last ones end
	arcs  []Arc
	size  []int // the ranks that each vertex stands for
}

// Arc is an edge, seen from one of its ends.
type Arc struct {
	To     int
	Weight int64
}

func (g *graph) order() int       { return len(g.size) }
func (g *graph) from(v int) []Arc { return g.arcs[g.first[v]:g.first[v+1]] }

// bulk measures the time that a pass over the graph takes.
func (g *graph) bulk() int { return 4*g.order() + len(g.arcs) }

// cut returns the weight of the edges between parts.
func (g *graph) cut(part []int) (sum int64) {
	for v := range g.order() {
		for _, a := range g.from(v) {
			if part[v] < part[a.To] {
				sum += a.Weight
			}
		}
	}
	return sum
}

// builder makes a graph vertex by vertex. It merges parallel arcs and drops loops.
type builder struct {
	graph
	after []int // by vertex: the position after the latest arc to it
}

func newBuilder(order, arcs int) *builder {
	return &builder{graph{make([]int, 1, order+1), make([]Arc, 0, arcs), make([]int, 0, order)}, make([]int, order)}
}

func (b *builder) add(to int, weight int64) {
	switch v := b.order(); {
	case to == v:
	case b.after[to] > b.first[v]:
		b.arcs[b.after[to]-1].Weight += weight
	default:
		b.arcs = append(b.arcs, Arc{to, weight})
		b.after[to] = len(b.arcs)
	}
}

func (b *builder) endVertex(size int) {
	b.first, b.size = append(b.first, len(b.arcs)), append(b.size, size)
}

// coarsen joins vertices in pairs of at most maxSize, along heavy edges. It
// returns the smaller graph, and what each vertex has become.
func (g *graph) coarsen(maxSize int, r *rand.Rand) (*graph, []int) {
	mate := filled(g.order(), -1)
	loner := -1 // a vertex without edges, to be joined with the next such vertex
	for _, v := range r.Perm(g.order()) {
		if mate[v] >= 0 {
			continue
		}
		best, bestRating := v, 0.0
		for _, a := range g.from(v) {
			if mate[a.To] < 0 && g.size[v]+g.size[a.To] <= maxSize {
				if rating := float64(a.Weight) / float64(g.size[a.To]); rating > bestRating {
					best, bestRating = a.To, rating
				}
			}
		}
		if len(g.from(v)) == 0 && 2*g.size[v] <= maxSize {
			if loner < 0 {
				loner = v
			} else {
				best, loner = loner, -1
			}
		}
		mate[v], mate[best] = best, v
	}

	image, order := make([]int, g.order()), 0
	for v, u := range mate {
		if v <= u {
			image[v], image[u] = order, order
			order++
		}
	}
	b := newBuilder(order, len(g.arcs)*3/4)
	absorb := func(v int) int {
		for _, a := range g.from(v) {
			b.add(image[a.To], a.Weight)
		}
		return g.size[v]
	}
	for v, u := range mate {
		if v == u {
			b.endVertex(absorb(v))
		} else if v < u {
			b.endVertex(absorb(v) + absorb(u))
		}
	}
	return &b.graph, image
}

func filled(n, value int) []int { return slices.Repeat([]int{value}, n) }

func upTo(n int) []int {
	s := make([]int, n)
	for i := range s {
		s[i] = i
	}
	return s
}

func sum(values []int) (total int) {
	for _, v := range values {
		total += v
	}
	return total
}
