package diff

import (
	"cmp"
	"slices"

	"gomon/aggregate"
	"gomon/aggregate/internal/group"
	"gomon/monitor/prof"
)

// link is the traffic of one kind between two ranks, as the data flows.
type link struct {
	src, dst int32
	kind     prof.Kind
	volumes  [2]prof.Volume
}

func compareLinks(x, y link) int {
	return cmp.Or(cmp.Compare(x.src, y.src), cmp.Compare(x.dst, y.dst), cmp.Compare(x.kind, y.kind))
}

func (l *link) add(other link) {
	l.volumes[0].Add(other.volumes[0])
	l.volumes[1].Add(other.volumes[1])
}

// uniformFlow is a flow to all peers alike, with the communicator that gives its peers.
type uniformFlow struct {
	*prof.Flow
	comm *prof.Comm
}

// uniformFlows holds the uniform flows of each rank.
type uniformFlows map[int][]uniformFlow

// share returns what the uniform flows of a rank move between it and one peer.
func (all uniformFlows) share(rank, peer int, kind prof.Kind, dir prof.Direction) (v prof.Volume) {
	for _, f := range all[rank] {
		if f.Kind != kind || f.Dir != dir || peer == rank {
			continue
		}
		members := f.comm.PeerGroup()
		position, member := members.Position(peer)
		if member && (f.Peer == prof.AllPeers || position >= members.Size()-f.comm.CountPeers(rank, f.Peer)) { // the higher peers are the last
			v.Add(f.Volume)
		}
	}
	return v
}

// changedPairs compares the pairs that either run records by name. They get their
// share of the uniform collectives too, so that an alltoall that becomes an
// alltoallv does not look like new traffic.
func (c *comparison) changedPairs(pair phasePair) []PairChange {
	var links []link
	uniform := [2]uniformFlows{{}, {}}
	for side := range pair {
		for p, f := range c.flows(pair, side, c.Kinds) {
			cell := aggregate.FlowCell(p.Rank, f.Peer, f.Dir, f.Volume)
			l := link{src: int32(cell.Src), dst: int32(cell.Dst), kind: f.Kind}
			l.volumes[side] = f.Volume
			if f.Uniform() {
				uniform[side][p.Rank] = append(uniform[side][p.Rank], uniformFlow{f, p.Comm(f.Comm)})
			} else if f.Peer != prof.Foreign {
				links = append(links, l)
			}
		}
	}
	changes := []PairChange{}
	for _, l := range group.Merge(links, compareLinks, (*link).add) {
		src, dst := int(l.src), int(l.dst)
		for side := range pair {
			l.volumes[side].Add(uniform[side].share(src, dst, l.kind, prof.Out))
			l.volumes[side].Add(uniform[side].share(dst, src, l.kind, prof.In))
		}
		if a, b := aggregate.TotalOf(l.volumes[0], 1), aggregate.TotalOf(l.volumes[1], 1); a != b {
			changes = append(changes, PairChange{src, dst, statusOf(!a.IsZero(), !b.IsZero()), KindChange{l.kind.String(), Change{a, b}}})
		}
	}
	slices.SortFunc(changes, func(x, y PairChange) int {
		return cmp.Or(c.largestFirst(x.Change, y.Change), x.Src-y.Src, x.Dst-y.Dst, cmp.Compare(x.Kind, y.Kind))
	})
	return changes
}
