package aggregate

import (
	"iter"
	"slices"

	"gomon/monitor/prof"
)

// Collective is the uniform traffic with one group of ranks, in either direction.
type Collective struct {
	Members []int               // in the group's order
	Volumes map[int]prof.Volume // between a rank, which need not be a member, and each other member
	Higher  bool                // only with the members after the rank
}

// Parts returns the matrix as it is stored: single pairs, and the uniform
// collectives that add to them.
func (m *Matrix) Parts() (pairs iter.Seq[Cell], collectives []Collective) {
	type peerSet struct {
		group *prof.Span
		peers int
	}
	for _, uniform := range groupBy(m.uniform, func(f uniformFlow) peerSet { return peerSet{groupID(f.comm), f.peers} }) {
		c := Collective{Volumes: map[int]prof.Volume{}, Higher: uniform[0].peers == prof.HigherPeers}
		c.Members = localMembers(uniform[0].comm.PeerGroup())
		for _, f := range uniform {
			addTo(c.Volumes, f.rank, f.Volume)
		}
		collectives = append(collectives, c)
	}
	return slices.Values(m.cells), collectives
}

// Within returns the traffic that stays in its bin, given the bin of each rank.
// A uniform collective costs time for each member, not for each pair.
func (m *Matrix) Within(bins []int) (sum Total) {
	m.fold(folder{bins: bins, diagonal: true, visit: func(src, dst int, t Total) {
		if src == dst {
			sum = sum.Plus(t)
		}
	}})
	return sum
}
