package place

import (
	"cmp"
	"math/bits"
	"math/rand/v2"
	"slices"
)

const (
	maxTries      = 24 // of one bisection
	maxNeighbours = 12 // parts that a part is paired with in a round
	maxCluster    = 6  // parts that are divided anew together
	maxIdleRounds = 12
)

// search divides ranks into parts of exact sizes. It counts its work instead
// of watching the clock, so that the result is the same on every machine.
type search struct {
	*traffic
	rand *rand.Rand
	work int // that is left, in the units of graph.bulk
}

// parts lists the ranks of each part. Idle ones fill the free slots.
type parts [][]int

func (p parts) sizes() []int {
	sizes := make([]int, len(p))
	for i := range p {
		sizes[i] = len(p[i])
	}
	return sizes
}

// partition returns parts as large as those of start, with less traffic between
// them if it can.
func (t *traffic) partition(start parts, work int) parts {
	s := &search{t, rand.New(rand.NewPCG(1, 2)), work}
	p := slices.Clone(start)
	g := s.among(slices.Concat(p...), s.rand)
	if len(p) < 2 || len(g.arcs) == 0 {
		return p
	}
	levels := bits.Len(uint(len(p) - 1))
	s.redivide(p, upTo(len(p)), max(1, min(maxTries, work/2/(levels*g.bulk()))))
	s.work = work / 2

	changed := filled(len(p), 1)
	for idleRounds := 0; idleRounds < maxIdleRounds && s.work > 0; {
		neighbours := s.neighbours(p)
		if changed = s.improvePairs(p, neighbours, changed); sum(changed) == 0 {
			changed = s.improveClusters(p, neighbours)
		}
		if idleRounds++; sum(changed) > 0 {
			idleRounds = 0
		}
	}
	return p
}

// improvePairs splits anew each pair of neighbours of which one has changed. It
// returns 1 for each part that it changes.
func (s *search) improvePairs(p parts, neighbours [][]int, stale []int) (changed []int) {
	changed = make([]int, len(p))
	for a := range p {
		for _, b := range neighbours[a] {
			seen := b < a && slices.Contains(neighbours[b], a)
			if !seen && stale[a]+stale[b] > 0 && s.work > 0 && s.resplit(p, a, b) {
				changed[a], changed[b] = 1, 1
			}
		}
	}
	return changed
}

// improveClusters divides anew a random cluster around each part, which finds
// what no exchange between two parts can.
func (s *search) improveClusters(p parts, neighbours [][]int) (changed []int) {
	changed = make([]int, len(p))
	for _, first := range s.rand.Perm(len(p)) {
		if s.work <= 0 || len(neighbours[first]) == 0 {
			continue
		}
		cluster, size := []int{first}, 2+s.rand.IntN(maxCluster-1)
		for try := 0; try < 4*size && len(cluster) < size; try++ {
			if near := neighbours[cluster[s.rand.IntN(len(cluster))]]; len(near) > 0 {
				// The lower of two draws favours the heavier neighbours.
				if next := near[min(s.rand.IntN(len(near)), s.rand.IntN(len(near)))]; !slices.Contains(cluster, next) {
					cluster = append(cluster, next)
				}
			}
		}
		if s.redivide(p, cluster, 1) {
			for _, i := range cluster {
				changed[i] = 1
			}
		}
	}
	return changed
}

// neighbours returns for each part those with which it has most traffic, heaviest first.
func (s *search) neighbours(p parts) [][]int {
	g, part := s.among(slices.Concat(p...), s.rand), inBlocks(p.sizes())
	s.work -= g.bulk() / 8
	b, v := newBuilder(len(p), 0), 0
	for _, ranks := range p {
		for _, a := range g.arcs[g.first[v]:g.first[v+len(ranks)]] {
			b.add(part[a.To], a.Weight)
		}
		b.endVertex(len(ranks))
		v += len(ranks)
	}
	neighbours := make([][]int, len(p))
	for i := range p {
		arcs := b.from(i)
		slices.SortFunc(arcs, func(a, b Arc) int { return cmp.Or(cmp.Compare(b.Weight, a.Weight), a.To-b.To) })
		for _, a := range arcs[:min(len(arcs), maxNeighbours)] {
			neighbours[i] = append(neighbours[i], a.To)
		}
	}
	return neighbours
}

// resplit exchanges ranks between two parts, and reports whether that gained anything.
func (s *search) resplit(p parts, a, b int) bool {
	ranks, side := slices.Concat(p[a], p[b]), inBlocks([]int{len(p[a]), len(p[b])})
	g := s.among(ranks, s.rand)
	s.work -= g.bulk() / 3
	before := g.cut(side)
	if refined(g, side, len(p[a])).crossing >= before {
		return false
	}
	p[a], p[b] = bySide(ranks, side)
	return true
}

// redivide divides the ranks of some parts from scratch. It keeps the result
// unless it is worse, and reports whether it is better.
func (s *search) redivide(p parts, cluster []int, tries int) bool {
	var old parts
	for _, i := range cluster {
		old = append(old, p[i])
	}
	ranks := slices.Concat(old...)
	fresh := s.divide(ranks, old.sizes(), tries)
	if len(fresh) <= maxCluster {
		for a := range fresh {
			for b := range a {
				s.resplit(fresh, a, b)
			}
		}
	}
	partOf := make(map[int]int, len(ranks))
	for i, members := range fresh {
		for _, rank := range members {
			partOf[rank] = i // idle slots have no edges, so their part does not matter
		}
	}
	part := make([]int, len(ranks))
	for v, rank := range ranks {
		part[v] = partOf[rank]
	}
	g := s.among(ranks, s.rand)
	before, after := g.cut(inBlocks(old.sizes())), g.cut(part)
	if after <= before {
		for i, members := range fresh {
			p[cluster[i]] = members
		}
	}
	return after < before
}

// divide is recursive bisection, with the best of several tries at each step.
func (s *search) divide(ranks, sizes []int, tries int) parts {
	if len(sizes) == 1 {
		return parts{ranks}
	}
	g, half := s.among(ranks, s.rand), len(sizes)/2
	var best *bisection
	for range tries {
		s.work -= g.bulk()
		if b := bisect(g, sum(sizes[:half]), s.rand); best == nil || b.crossing < best.crossing {
			best = b
		}
	}
	first, second := bySide(ranks, best.side)
	return append(s.divide(first, sizes[:half], tries), s.divide(second, sizes[half:], tries)...)
}

func bySide(ranks, side []int) (first, second []int) {
	var sides [2][]int
	for v, rank := range ranks {
		sides[side[v]] = append(sides[side[v]], rank)
	}
	return sides[0], sides[1]
}

// inBlocks returns the part of each position when parts are filled in turn.
func inBlocks(sizes []int) []int { return fill(sizes, upTo(len(sizes)), sum(sizes)) }
