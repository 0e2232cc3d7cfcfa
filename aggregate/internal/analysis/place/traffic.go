package place

import (
	"cmp"
	"iter"
	"math/rand/v2"
	"slices"

	"gomon/aggregate"
	"gomon/aggregate/internal/group"
	"gomon/monitor/prof"
)

const (
	// searchBits bounds the sum of all weights, so that no gain or cut overflows.
	searchBits = 60
	// A graph gets about this many edges for its collectives.
	edgesPerRank, edgesPerGraph = 24, 1 << 15
	// idle stands for a slot without a rank.
	idle = -1
)

// scale turns volumes into edge weights, by dropping their low bits.
type scale struct {
	metric aggregate.Metric
	shift  int
}

// scaleFor returns the finest scale on which the traffic between ranks stays below 2^bits.
func scaleFor(m *aggregate.Matrix, metric aggregate.Metric, bits int) scale {
	return scale{metric, max(0, newMeter(m, metric).crossing(upTo(m.Size())).Big().BitLen()-bits)}
}

// weigh never rounds traffic down to nothing.
func (s scale) weigh(v prof.Volume) int64 {
	n := s.metric.Count(v)
	return int64(max(n>>s.shift, min(n, 1)))
}

// pairGraph joins the two directions of each pair.
func pairGraph(order int, cells iter.Seq[aggregate.Cell], s scale) *graph {
	arcs, count := make([][]Arc, order), 0
	for c := range cells {
		if weight := s.weigh(c.Volume); weight > 0 && c.Src != c.Dst {
			link(arcs, c.Src, c.Dst, weight)
			count++
		}
	}
	b := newBuilder(order, count)
	for _, list := range arcs {
		for _, a := range list {
			b.add(a.To, a.Weight)
		}
		b.endVertex(1)
	}
	return &b.graph
}

func link(arcs [][]Arc, u, v int, weight int64) {
	arcs[u], arcs[v] = append(arcs[u], Arc{v, weight}), append(arcs[v], Arc{u, weight})
}

// traffic gives the graph among any set of ranks. Collectives become edges only
// then, so they never take room for all pairs of a large job.
type traffic struct {
	pairs  *graph
	roles  [][]role // by rank
	higher []bool   // by collective: whether a member sends only to those after it
	vertex []int    // by rank, while a graph is built; otherwise -1
}

// role is what a rank does in a collective.
type role struct {
	collective int
	position   int   // among the members, or -1
	weight     int64 // with each peer
	vertex     int
}

func newTraffic(m *aggregate.Matrix, metric aggregate.Metric) *traffic {
	s := scaleFor(m, metric, searchBits)
	cells, collectives := m.Parts()
	t := &traffic{pairs: pairGraph(m.Size(), cells, s), roles: make([][]role, m.Size()), vertex: filled(m.Size(), -1)}
	for i, c := range collectives {
		t.higher = append(t.higher, c.Higher)
		for position, rank := range c.Members {
			t.roles[rank] = append(t.roles[rank], role{collective: i, position: position, weight: s.weigh(c.Volumes[rank])})
			delete(c.Volumes, rank)
		}
		for rank, v := range c.Volumes {
			t.roles[rank] = append(t.roles[rank], role{collective: i, position: -1, weight: s.weigh(v)})
		}
	}
	return t
}

// among returns the graph whose vertex i is ranks[i], which may be idle.
func (t *traffic) among(ranks []int, r *rand.Rand) *graph {
	var roles []role
	degrees := 0
	for v, rank := range ranks {
		if rank == idle {
			continue
		}
		t.vertex[rank] = v
		degrees += min(len(t.pairs.from(rank)), len(ranks))
		for _, role := range t.roles[rank] {
			role.vertex = v
			roles = append(roles, role)
		}
	}
	collective := t.expand(roles, len(ranks), r)
	b := newBuilder(len(ranks), degrees)
	for v, rank := range ranks {
		if rank != idle {
			for _, a := range t.pairs.from(rank) {
				if to := t.vertex[a.To]; to >= 0 {
					b.add(to, a.Weight)
				}
			}
		}
		for _, a := range collective[v] {
			b.add(a.To, a.Weight)
		}
		b.endVertex(1)
	}
	for _, rank := range ranks {
		if rank != idle {
			t.vertex[rank] = -1
		}
	}
	return &b.graph
}

// uniformFlow is the same weight between a vertex and each of its peers.
type uniformFlow struct {
	role
	peers []role // may include the vertex itself
}

// expand turns collectives into arcs: all of them if there is room, and
// otherwise an even sample of each rank's peers, with the weight of them all.
func (t *traffic) expand(roles []role, order int, r *rand.Rand) [][]Arc {
	slices.SortFunc(roles, func(a, b role) int {
		return cmp.Or(a.collective-b.collective, a.position-b.position, a.vertex-b.vertex)
	})
	room := edgesPerGraph + edgesPerRank*order
	var uniform []uniformFlow
	for same := range group.Adjacent(roles, func(r role) int { return r.collective }) {
		uniform = append(uniform, uniformFlowsOf(same, t.higher[same[0].collective], order, room)...)
	}
	arcs := make([][]Arc, order)
	for _, f := range uniform {
		count := min(len(f.peers), max(2, room/len(uniform)))
		weight, start := f.weight*int64(len(f.peers))/int64(count), r.IntN(len(f.peers))
		for i := range count {
			link(arcs, f.vertex, f.peers[(start+i*len(f.peers)/count)%len(f.peers)].vertex, weight)
		}
	}
	return arcs
}

// uniformFlowsOf returns those uniform flows of one collective that bear on a split of the graph.
func uniformFlowsOf(roles []role, higher bool, order, room int) (uniform []uniformFlow) {
	members := roles
	for len(members) > 0 && members[0].position < 0 {
		members = members[1:]
	}
	// What all pairs of the graph have in common costs the same in any split.
	var common int64
	everyone := len(members) == order
	if everyone {
		common = slices.MinFunc(members, func(a, b role) int { return cmp.Compare(a.weight, b.weight) }).weight
	}
	for i, role := range roles {
		peers := members
		if higher {
			peers = roles[i+1:]
		}
		if role.weight -= common; role.weight > 0 && len(peers) > 0 {
			uniform = append(uniform, uniformFlow{role, peers})
		}
	}
	if everyone && len(uniform)*order > room {
		return nil // the rest costs nearly the same, and a sample of it would be noise
	}
	return uniform
}
