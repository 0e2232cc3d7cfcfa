package aggregate

import (
	"slices"

	"gomon/aggregate/internal/group"
	"gomon/monitor/prof"
)

// Missing ranks are found by the gap, not by the rank: a few files can be all that
// there is of a huge world, in each of thousands of phases.

// gap is the ranks from first up to, but without, end.
type gap struct{ first, end int }

// findMissing takes the last phase of each rank that has written it.
func (p *Phase) findMissing(lastPhase map[int]int) {
	if len(p.Profiles) == p.Size {
		return
	}
	accounted := group.Map(p.Profiles, rankOf)
	for rank, last := range lastPhase {
		if last < p.Index {
			accounted = append(accounted, rank)
		}
	}
	p.Missing = without([]gap{{0, p.Size}}, accounted)
}

// missingFromAny returns the ranks that one or more of the phases lack.
func missingFromAny(phases []*Phase) (missing prof.Group) {
	var gaps []gap
	for _, p := range phases {
		gaps = append(gaps, gapsOf(p.Missing)...)
	}
	slices.SortFunc(gaps, func(a, b gap) int { return a.first - b.first })
	next := 0
	for _, g := range gaps {
		gap{max(next, g.first), g.end}.appendTo(&missing)
		next = max(next, g.end)
	}
	return missing
}

// excuseSkips takes from a sum's missing ranks those that only skipped numbers, as
// the timed phases of a stopped host do: each of theirs begins as the one before ends.
func (p *Phase) excuseSkips(first, last int) {
	if len(p.Missing) == 0 || p.Flags&prof.Numbered == 0 {
		return
	}
	var covered []int
	for _, own := range group.By(p.Profiles, rankOf) {
		start, end := own[0].Phase, own[len(own)-1].Phase
		whole := (start.Index == first || start.Begin.Equal(own[0].Run.Start)) && (end.Index == last || end.Flags&prof.Last != 0)
		for i := 1; i < len(own); i++ {
			whole = whole && own[i].Phase.Begin.Equal(own[i-1].Phase.End)
		}
		if whole {
			covered = append(covered, own[0].Rank)
		}
	}
	p.Missing = without(gapsOf(p.Missing), covered)
}

// without returns the ranks of the gaps, less some others, which it sorts.
func without(gaps []gap, others []int) (rest prof.Group) {
	slices.Sort(others)
	for _, g := range gaps {
		at, _ := slices.BinarySearch(others, g.first)
		for ; at < len(others) && others[at] < g.end; at++ {
			gap{g.first, others[at]}.appendTo(&rest)
			g.first = others[at] + 1
		}
		g.appendTo(&rest)
	}
	return rest
}

func gapsOf(missing prof.Group) (gaps []gap) {
	for _, span := range missing {
		if span.Step == 1 {
			gaps = append(gaps, gap{span.First, span.Last() + 1})
			continue
		}
		for rank := range (prof.Group{span}).Ranks() {
			gaps = append(gaps, gap{rank, rank + 1})
		}
	}
	return gaps
}

// appendTo gives the same group as appending each rank would.
func (g gap) appendTo(group *prof.Group) {
	const settled = 3 // so many ranks in a row leave the last span with a step of 1
	for rank := g.first; rank < min(g.end, g.first+settled); rank++ {
		group.Append(rank)
	}
	if rest := g.end - g.first - settled; rest > 0 {
		(*group)[len(*group)-1].Count += rest
	}
}
