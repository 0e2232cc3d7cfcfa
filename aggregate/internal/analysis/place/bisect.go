package place

import (
	"math/rand/v2"
	"slices"
)

const (
	coarsest  = 24 // vertices, at which a graph is split directly
	seedings  = 3  // how often that split is tried
	maxPasses = 8
)

// bisection is a split of a graph into sides 0 and 1.
type bisection struct {
	*graph
	side      []int
	gain      []int64 // by how much the cut falls if a vertex changes sides
	crossing  int64
	surplus   int // of side 0, over the size that it should have
	tolerance int // of the surplus: 0 where each vertex is one rank
	queues    [2]queue
	locked    []bool
}

// bisect splits g so that side 0 has the given size. It splits a coarser graph
// first, and refines the result.
func bisect(g *graph, size int, r *rand.Rand) *bisection {
	if g.order() > coarsest {
		total := sum(g.size)
		coarse, image := g.coarsen(max(2, min(size, total-size)/6), r)
		if coarse.order() < g.order()*9/10 {
			side := bisect(coarse, size, r).side
			for v := range image {
				image[v] = side[image[v]]
			}
			return refined(g, image, size)
		}
	}
	var best *bisection
	for range seedings {
		// Restoring the balance grows side 0 around its only vertex.
		side := filled(g.order(), 1)
		side[r.IntN(g.order())] = 0
		if b := refined(g, side, size); best == nil || b.crossing < best.crossing {
			best = b
		}
	}
	return best
}

// refined gives side 0 its size and lowers the cut, changing side in place.
func refined(g *graph, side []int, size int) *bisection {
	at := filled(g.order(), -1)
	b := &bisection{
		graph: g, side: side, gain: make([]int64, g.order()), surplus: -size, tolerance: slices.Max(g.size) - 1,
		queues: [2]queue{{at: at}, {at: at}}, locked: make([]bool, g.order()),
	}
	for v := range g.order() {
		b.surplus += g.size[v] * (1 - side[v])
		for _, a := range g.from(v) {
			if side[a.To] == side[v] {
				b.gain[v] -= a.Weight
			} else {
				b.gain[v] += a.Weight
				b.crossing += a.Weight * int64(side[v])
			}
		}
	}
	for range maxPasses {
		if !b.improve() {
			break
		}
	}
	return b
}

func (b *bisection) excess() int { return max(0, b.surplus-b.tolerance, -b.surplus-b.tolerance) }

// improve is a pass of Fiduccia and Mattheyses: it moves each vertex at most
// once, even at a loss, and goes back to the best state that it has seen.
func (b *bisection) improve() bool {
	clear(b.locked)
	b.queues[0].reset()
	b.queues[1].reset()
	for v, gain := range b.gain {
		b.queues[b.side[v]].set(v, gain)
	}
	var moves []int
	kept, leastExcess, leastCut := 0, b.excess(), b.crossing
	for patience := min(12+b.order()/6, 600); len(moves) < kept+patience; {
		q := b.giver()
		if len(q.entries) == 0 {
			break
		}
		v := q.pop()
		b.locked[v], moves = true, append(moves, v)
		b.flip(v)
		for _, a := range b.from(v) {
			if !b.locked[a.To] {
				b.queues[b.side[a.To]].set(a.To, b.gain[a.To])
			}
		}
		if excess := b.excess(); excess < leastExcess || excess == leastExcess && b.crossing < leastCut {
			kept, leastExcess, leastCut = len(moves), excess, b.crossing
		}
	}
	for _, v := range moves[kept:] {
		b.flip(v)
	}
	return kept > 0
}

// giver returns the queue of the side that is too large or, in balance, has the better move.
func (b *bisection) giver() *queue {
	first, second := &b.queues[0], &b.queues[1]
	switch {
	case b.excess() > 0 && b.surplus > 0:
		return first
	case b.excess() > 0, len(first.entries) == 0:
		return second
	case len(second.entries) > 0 && second.entries[0].gain > first.entries[0].gain:
		return second
	}
	return first
}

func (b *bisection) flip(v int) {
	b.side[v] ^= 1
	b.surplus += b.size[v] * (1 - 2*b.side[v])
	b.crossing -= b.gain[v]
	b.gain[v] = -b.gain[v]
	for _, a := range b.from(v) {
		if b.side[a.To] == b.side[v] {
			b.gain[a.To] -= 2 * a.Weight
		} else {
			b.gain[a.To] += 2 * a.Weight
		}
	}
}
