package aggregate

import (
	"cmp"
	"slices"

	"gomon/monitor/prof"
)

// maxScale is by how much a mean call may exceed the samples' mean. Beyond it they have missed something.
const maxScale = 1.25

// scale makes the blame fit the total, and returns the time that the samples do not explain.
func (s *stay) scale() float64 {
	if s.sampled == 0 {
		return float64(s.total)
	}
	factor := min(float64(s.total)/s.sampled, maxScale*max(1, s.calls/s.covered))
	for rank := range s.blame {
		s.blame[rank] *= factor
	}
	return max(0, float64(s.total)-factor*s.sampled)
}

// blameByTotals compares site by site where all members call from the same, and else by operation.
func (p *party) blameByTotals() {
	for _, stays := range groupBy(p.stays, func(s *stay) string { return operation(s.Function) }) {
		sites := groupBy(stays, func(s *stay) Site { return s.Site })
		if len(sites)*len(p.members) != len(stays) {
			sites = [][]*stay{stays}
		}
		for _, alike := range sites {
			p.blameLeast(alike)
		}
	}
}

// residue is a member's time that no sample explains.
type residue struct {
	*member
	stays          []*stay
	parts          []float64 // by stay
	time, variance float64
}

// blameLeast lays what a member spent beyond the late one to that.
func (p *party) blameLeast(stays []*stay) {
	residues, seen := make([]residue, 0, len(stays)), make(map[*member]bool, len(stays))
	for _, own := range runsOf(stays, func(s *stay) *member { return s.member }) {
		r := residue{member: own[0].member, stays: own}
		for i, s := range own {
			r.parts = append(r.parts, s.scale())
			r.time, r.variance = r.time+r.parts[i], r.variance+s.variance
		}
		residues, seen[r.member] = append(residues, r), true
	}
	// Members without a record spent no time. Very many are no suspects, and would cost more than their records.
	const maxAbsent = 64
	if len(p.members) > len(residues)*maxAbsent {
		return
	}
	for _, m := range p.members {
		if !seen[m] {
			residues = append(residues, residue{member: m})
		}
	}
	late, found := p.lateAmong(residues, p.shapeOf(stays[0].Function))
	if !found {
		return
	}
	for _, r := range residues {
		excess := r.time - late.time
		if excess <= float64(prof.Margin(r.variance+late.variance, r.age)) || len(p.members) < p.size && excess < late.time {
			continue
		}
		for i, s := range r.stays {
			s.lay(late.rank, excess*r.parts[i]/r.time)
		}
	}
}

// lateAmong returns the member with the least time; of several with little, the one that was
// longest outside MPI. Where members can leave early, little time is no proof, so that must stand out.
func (p *party) lateAmong(residues []residue, s shape) (late residue, found bool) {
	byTime := func(a, b residue) int { return cmp.Compare(a.time, b.time) }
	least, most := slices.MinFunc(residues, byTime).time, slices.MaxFunc(residues, byTime).time
	suspects := slices.DeleteFunc(slices.Clone(residues), func(r residue) bool { return farFrom(r.time, least, most) })
	if rank, known := p.source(); known && s == fromRoot {
		if i := slices.IndexFunc(suspects, func(r residue) bool { return r.rank == rank }); i >= 0 && 2*len(suspects) <= len(residues) {
			return suspects[i], true
		}
	}
	slices.SortStableFunc(suspects, func(a, b residue) int { return cmp.Compare(b.outside, a.outside) })
	alone := len(suspects) == 1 || suspects[0].outside-suspects[1].outside > (most-least)/2
	return suspects[0], s != neighbourhood && (alone || s == synchronising || s == opaque)
}
