package aggregate

import (
	"fmt"
	"slices"

	"gomon/monitor/prof"
)

// Unfinished returns the warning for a run whose total is the sum of numbered
// phases that stop before the last, or else "". It is among those of [Run.Total].
func (r *Run) Unfinished() string {
	if r.unfinished == nil {
		return ""
	}
	return unfinishedWarning(r.Total())
}

func unfinishedWarning(total *Phase) string {
	return fmt.Sprintf("the run is %s: there is no last phase or whole-run file of %s, so %s lacks its end; it was killed, or still runs",
		CutShortLabel, RankList(total.unfinished), total.Title())
}

// findUnfinished takes the last phase of each rank that has written it.
func (r *Run) findUnfinished(lastPhase map[int]int) {
	if r.Origin != Gomon || r.Whole != nil {
		return
	}
	// Files from before the flag Numbered show it by what phases of MPI_T never have.
	numbered := len(lastPhase) > 0
	var ranks []int
	for _, phase := range r.Phases {
		numbered = numbered || phase.Flags&prof.Numbered != 0 || phase.Name != ""
		for _, p := range phase.Profiles {
			if p.Picked {
				return
			}
			if _, finished := lastPhase[p.Rank]; !finished {
				ranks = append(ranks, p.Rank)
			}
		}
	}
	if slices.Sort(ranks); numbered && ranks != nil {
		r.unfinished = prof.GroupOf(slices.Compact(ranks)...)
	}
}
