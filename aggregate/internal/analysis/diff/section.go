package diff

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"gomon/aggregate"
	"gomon/aggregate/internal/group"
	"gomon/monitor/prof"
)

// flows yields the chosen traffic of one side of a pair.
func (c *comparison) flows(pair phasePair, side int, kinds prof.Kinds) iter.Seq2[*prof.Profile, *prof.Flow] {
	return func(yield func(*prof.Profile, *prof.Flow) bool) {
		if pair[side] == nil {
			return
		}
		for p, flows := range pair[side].FlowsOf(kinds) {
			for i := range flows {
				f := &flows[i]
				if (c.Comm == "" || c.comms[side][f.Comm].isChosen()) && !yield(p, f) {
					return
				}
			}
		}
	}
}

// peers returns how many processes a flow reaches, in this world and in others.
func peers(p *prof.Profile, f *prof.Flow) int {
	local, foreign := p.Reach(f)
	return local + foreign
}

type commKind struct {
	*commEntry
	kind prof.Kind
}

func (c *comparison) section(pair phasePair) *Section {
	var kinds [prof.NumKinds]Change
	comms := map[commKind]*Change{}
	ranks := map[int]*Change{}
	for side := range pair {
		for p, f := range c.flows(pair, side, c.Kinds) {
			times := peers(p, f)
			kinds[f.Kind].side(side).Include(f.Volume, times)
			group.At(ranks, p.Rank).side(side).Include(f.Volume, times)
			if key := (commKind{c.comms[side][f.Comm], f.Kind}); key.commEntry != nil {
				group.At(comms, key).side(side).Include(f.Volume, times)
			}
		}
	}
	s := &Section{Title: title(pair), A: describePhase(pair[0]), B: describePhase(pair[1]),
		Busiest: busiest(ranks), Comms: c.changedComms(comms), Ranks: []RankChange{}, Pairs: []PairChange{}}
	for kind, change := range kinds {
		if kind := prof.Kind(kind); c.Kinds.Has(kind) {
			s.Kinds = append(s.Kinds, KindChange{kind.String(), change})
		}
	}
	if !c.PerRank { // otherwise a rank's number means something else in each run
		s.Ranks, s.Pairs = c.changedRanks(ranks), c.changedPairs(pair)
	}
	s.SizeKinds, s.Sizes = c.changedSizes(pair)
	return s
}

func title(pair phasePair) string {
	switch {
	case pair[0] == nil:
		return shortTitle(pair[1]) + " (new)"
	case pair[1] == nil:
		return shortTitle(pair[0]) + " (vanished)"
	case shortTitle(pair[0]) != shortTitle(pair[1]):
		return fmt.Sprintf("%s (in A, %s)", shortTitle(pair[1]), shortTitle(pair[0]))
	}
	return shortTitle(pair[1])
}

// shortTitle leaves out the prefix, whose folder tends to differ between runs.
func shortTitle(phase *aggregate.Phase) string {
	bare := *phase
	bare.Prefix = ""
	return bare.Title()
}

func busiest(ranks map[int]*Change) (most Change) {
	for _, rank := range ranks {
		for side := range SideNames {
			m := most.side(side)
			m.Add(rank.side(side).Beyond(*m))
		}
	}
	return most
}

// largestFirst orders changes by the chosen metric, and then by the other.
func (c *comparison) largestFirst(x, y Change) int {
	s := c.Scale()
	byBytes := cmp.Compare(s.distance(y.A.Bytes, y.B.Bytes), s.distance(x.A.Bytes, x.B.Bytes))
	byMsgs := cmp.Compare(s.distance(y.A.Msgs, y.B.Msgs), s.distance(x.A.Msgs, x.B.Msgs))
	if c.Order == aggregate.Msgs {
		return cmp.Or(byMsgs, byBytes)
	}
	return cmp.Or(byBytes, byMsgs)
}

func (c *comparison) changedComms(comms map[commKind]*Change) []CommChange {
	maps.DeleteFunc(comms, func(_ commKind, change *Change) bool { return !c.Scale().Changed(*change) })
	changes := []CommChange{}
	for _, key := range slices.SortedFunc(maps.Keys(comms), func(x, y commKind) int {
		return cmp.Or(c.largestFirst(*comms[x], *comms[y]), cmp.Compare(x.label, y.label), cmp.Compare(x.id, y.id), cmp.Compare(x.kind, y.kind))
	}) {
		changes = append(changes, CommChange{key.label, statusOf(key.in[0], key.in[1]), KindChange{key.kind.String(), *comms[key]}})
	}
	return changes
}

func (c *comparison) changedRanks(ranks map[int]*Change) []RankChange {
	changes := []RankChange{}
	for rank, change := range ranks {
		if change.A != change.B {
			changes = append(changes, RankChange{rank, *change})
		}
	}
	slices.SortFunc(changes, func(x, y RankChange) int { return cmp.Or(c.largestFirst(x.Change, y.Change), x.Rank-y.Rank) })
	return changes
}

// sizeKinds returns the kinds for which both runs have the same histogram. Open
// MPI's files have just one, for p2p and internal together.
func (c *comparison) sizeKinds(pair phasePair) prof.Kinds {
	if c.runs[0].Origin == aggregate.Gomon && c.runs[1].Origin == aggregate.Gomon {
		return c.Kinds
	}
	kinds := prof.KindsOf(prof.P2P)
	if c.runs[0].Origin == aggregate.OpenMPI || c.runs[1].Origin == aggregate.OpenMPI {
		kinds |= prof.KindsOf(prof.Internal)
	}
	if kinds&c.Kinds == 0 || slices.ContainsFunc(pair[:], func(p *aggregate.Phase) bool { return p != nil && kinds&^p.Observed != 0 }) {
		return 0
	}
	return kinds
}

func (c *comparison) changedSizes(pair phasePair) (kindNames []string, changes []SizeChange) {
	kinds, changes := c.sizeKinds(pair), []SizeChange{}
	var buckets [prof.NumBuckets]Change
	for side := range pair {
		hasMsgs, hasSizes := false, false
		for p, f := range c.flows(pair, side, kinds) {
			hasMsgs, hasSizes = hasMsgs || f.Msgs > 0, hasSizes || len(f.Sizes) > 0
			times := peers(p, f)
			for _, bin := range f.Sizes {
				buckets[bin.Bucket].side(side).Include(prof.Volume{Msgs: bin.Msgs}, times)
			}
		}
		if hasMsgs && !hasSizes { // as in Open MPI 3.0
			return []string{}, changes
		}
	}
	for bucket, change := range buckets {
		if c.Scale().Changed(change) {
			changes = append(changes, SizeChange{bucket, change.A.Msgs, change.B.Msgs})
		}
	}
	return aggregate.KindNames(kinds), changes
}

// Differs reports whether any traffic of a section changed.
func (r *Report) Differs(s *Section) bool {
	return len(s.Comms)+len(s.Ranks)+len(s.Pairs)+len(s.Sizes) > 0 ||
		slices.ContainsFunc(s.Kinds, func(k KindChange) bool { return r.Scale().Changed(k.Change) })
}

// Sum adds up the section's kinds.
func (s *Section) Sum() (all Change) {
	for _, k := range s.Kinds {
		all.A.Add(k.A)
		all.B.Add(k.B)
	}
	return all
}
