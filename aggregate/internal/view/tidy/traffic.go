package tidy

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"gomon/aggregate"
	"gomon/aggregate/internal/usage"
	"gomon/aggregate/internal/view/export"
	"gomon/monitor/prof"
)

// channel is one kind of traffic on one communicator.
type channel struct {
	kind prof.Kind
	comm prof.CommID
}

// matrices yields the matrix of each channel. It parts the flows once, where
// a query for each communicator would read them all again.
func matrices(phase *aggregate.Phase, in Input) iter.Seq2[channel, *aggregate.Matrix] {
	parts := map[channel][]aggregate.Profile{}
	for _, p := range phase.Profiles {
		for flows := p.Flows; len(flows) > 0; {
			c, n := channel{flows[0].Kind, flows[0].Comm}, 1
			for n < len(flows) && c == (channel{flows[n].Kind, flows[n].Comm}) {
				n++
			}
			if in.admits(c.kind) && phase.Observed.Has(c.kind) {
				parts[c] = append(parts[c], aggregate.Profile{Profile: &prof.Profile{Rank: p.Rank, Comms: p.Comms, Flows: flows[:n]}})
			}
			flows = flows[n:]
		}
	}
	order := func(a, b channel) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.comm, b.comm)) }
	return func(yield func(channel, *aggregate.Matrix) bool) {
		for _, c := range slices.SortedFunc(maps.Keys(parts), order) {
			part := aggregate.Phase{Size: phase.Size, Observed: phase.Observed, Profiles: parts[c]}
			m, _ := part.Matrix(aggregate.Query{Kinds: prof.KindsOf(c.kind)}) // the kind was observed
			if !yield(c, m) {
				return
			}
		}
	}
}

func checkPairs(in Input) error {
	implied := 0
	for _, phase := range in.Phases {
		if m, err := phase.Matrix(aggregate.Query{Kinds: prof.KindsOf(prof.Coll)}); err == nil && in.admits(prof.Coll) {
			if err := m.CheckMembers(); err != nil {
				return err
			}
		}
		for _, m := range matrices(phase, in) {
			if implied += m.Implied(); implied > export.MaxImpliedPairs {
				return fmt.Errorf("the collectives stand for more than %d rows, which is the limit: use --kind p2p,rma, or --phase",
					export.MaxImpliedPairs)
			}
		}
	}
	return nil
}

func pairs(w *writer, phase *aggregate.Phase) {
	hosts, names := map[int]string{}, map[prof.CommID]string{}
	for _, p := range phase.Profiles {
		hosts[p.Rank] = p.Run.Host
		for _, c := range p.Comms {
			names[c.ID] = cmp.Or(names[c.ID], c.Name)
		}
	}
	for c, m := range matrices(phase, w.Input) {
		var id, name string
		if c.comm != prof.NoComm {
			id, name = c.comm.String(), names[c.comm]
		}
		for cell := range m.Cells() {
			if !w.row(phase.Name, id, c.kind.String(), cell.Src, cell.Dst, hosts[cell.Src], hosts[cell.Dst], cell.Bytes, cell.Msgs, name) {
				return
			}
		}
	}
}

func sizes(w *writer, phase *aggregate.Phase) {
	for rank, profiles := range usage.Ranks(phase) {
		own := aggregate.Phase{Size: phase.Size, Origin: phase.Origin, Profiles: profiles}
		for kind, histogram := range own.Stats().Sizes {
			kind := prof.Kind(kind)
			name, wanted := kind.String(), w.admits(kind)
			if phase.Origin == aggregate.OpenMPI { // it has one histogram for both
				name, wanted = "p2p+internal", w.admits(prof.P2P) || w.admits(prof.Internal)
			}
			for bucket, msgs := range histogram {
				if !wanted || msgs.IsZero() {
					continue
				}
				var least uint64
				if bucket > 0 {
					least = 1 << (bucket - 1)
				}
				w.row(rank, name, least, uint64(1)<<bucket-1, msgs)
			}
		}
	}
}
