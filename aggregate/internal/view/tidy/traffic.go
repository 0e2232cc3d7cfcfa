package tidy

import (
	"fmt"

	"gomon/aggregate"
	"gomon/aggregate/internal/view/export"
	"gomon/monitor/prof"
)

func checkPairs(in Input) error {
	implied := 0
	for _, phase := range in.Phases {
		if m, err := phase.Matrix(aggregate.Query{Kinds: prof.KindsOf(prof.Coll)}); err == nil && in.kinds().Has(prof.Coll) {
			if err := m.CheckMembers(); err != nil {
				return err
			}
		}
		for _, m := range phase.Channels(in.kinds()) {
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
	for rank := range phase.Ranks() {
		hosts[rank.Number()] = rank.Host()
	}
	for _, c := range phase.Stats().Comms {
		names[c.ID] = c.Name
	}
	for c, m := range phase.Channels(w.kinds()) {
		var id, name string
		if c.Comm != prof.NoComm {
			id, name = c.Comm.String(), names[c.Comm]
		}
		for cell := range m.Cells() {
			if !w.row(phase.Name, id, c.Kind.String(), cell.Src, cell.Dst, hosts[cell.Src], hosts[cell.Dst], cell.Bytes, cell.Msgs, name) {
				return
			}
		}
	}
}

func sizes(w *writer, phase *aggregate.Phase) {
	for rank := range phase.Ranks() {
		for kind, histogram := range phase.StatsOf(rank).Sizes {
			kind := prof.Kind(kind)
			name, wanted := kind.String(), w.kinds().Has(kind)
			if phase.Origin == aggregate.OpenMPI { // it has one histogram for both
				name, wanted = "p2p+internal", w.kinds().Has(prof.P2P) || w.kinds().Has(prof.Internal)
			}
			for bucket, msgs := range histogram {
				if !wanted || msgs.IsZero() {
					continue
				}
				var least uint64
				if bucket > 0 {
					least = 1 << (bucket - 1)
				}
				w.row(rank.Number(), name, least, uint64(1)<<bucket-1, msgs)
			}
		}
	}
}
