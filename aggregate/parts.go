package aggregate

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"gomon/aggregate/internal/group"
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
	for _, uniform := range group.By(m.uniform, func(f uniformFlow) peerSet { return peerSet{groupID(f.comm), f.peers} }) {
		c := Collective{Volumes: map[int]prof.Volume{}, Higher: uniform[0].peers == prof.HigherPeers}
		c.Members = localMembers(uniform[0].comm.PeerGroup())
		for _, f := range uniform {
			addTo(c.Volumes, f.rank, f.Volume)
		}
		collectives = append(collectives, c)
	}
	return slices.Values(m.cells), collectives
}

// Channel is one kind of traffic on one communicator.
type Channel struct {
	Kind prof.Kind
	Comm prof.CommID
}

// Channels yields the matrix of each channel of some kinds. It parts the flows once, where
// a query for each communicator would read them all again.
func (p *Phase) Channels(kinds prof.Kinds) iter.Seq2[Channel, *Matrix] {
	parts := map[Channel][]Profile{}
	for _, own := range p.Profiles {
		for flows := own.Flows; len(flows) > 0; {
			c, n := Channel{flows[0].Kind, flows[0].Comm}, 1
			for n < len(flows) && c == (Channel{flows[n].Kind, flows[n].Comm}) {
				n++
			}
			if (kinds & p.Observed).Has(c.Kind) {
				parts[c] = append(parts[c], Profile{Profile: &prof.Profile{Rank: own.Rank, Comms: own.Comms, Flows: flows[:n]}})
			}
			flows = flows[n:]
		}
	}
	order := func(a, b Channel) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Comm, b.Comm)) }
	return func(yield func(Channel, *Matrix) bool) {
		for _, c := range slices.SortedFunc(maps.Keys(parts), order) {
			part := Phase{Size: p.Size, Observed: p.Observed, Profiles: parts[c]}
			m, _ := part.Matrix(Query{Kinds: prof.KindsOf(c.Kind)}) // the kind was observed
			if !yield(c, m) {
				return
			}
		}
	}
}
