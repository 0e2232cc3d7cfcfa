package aggregate

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"gomon/monitor/prof"
)

// call is a member's part in a sampled collective.
type call struct {
	*stay
	*prof.Instance
}

// arrival and exit are on the clock of the member's host.
func (c call) arrival() int64 { return c.start + int64(c.Begin) }
func (c call) exit() int64    { return c.arrival() + int64(c.Time) }

func severalHosts(calls []call) bool {
	return slices.ContainsFunc(calls, func(c call) bool { return c.host != calls[0].host })
}

// clockFix is what the hosts' clocks showed at one moment: the end of a synchronising collective.
type clockFix map[int]int64

// fixAt takes the first exit on each host, since a busy host delays the others.
func fixAt(calls []call) clockFix {
	fix := clockFix{}
	for _, c := range calls {
		if first, found := fix[c.host]; !found || c.exit() < first {
			fix[c.host] = c.exit()
		}
	}
	return fix
}

// clockFixes returns them in the order of time.
func (p *party) clockFixes() (fixes []clockFix) {
	for _, number := range slices.Sorted(maps.Keys(p.calls)) {
		if calls := p.calls[number]; p.shapeOf(calls[0].Function) == synchronising && severalHosts(calls) {
			fixes = append(fixes, fixAt(calls))
		}
	}
	return fixes
}

// nearestFix returns the fix closest in time to the calls, as clocks drift, or nil if it lacks one of their hosts.
func nearestFix(fixes []clockFix, calls []call) clockFix {
	if len(fixes) == 0 {
		return nil
	}
	host, now := calls[0].host, calls[0].exit()
	i := sort.Search(len(fixes)-1, func(i int) bool { return fixes[i+1][host]-now > now-fixes[i][host] })
	if slices.ContainsFunc(calls, func(c call) bool { _, found := fixes[i][c.host]; return !found }) {
		return nil
	}
	return fixes[i]
}

func (p *party) blameBySamples(worldFixes []clockFix) {
	numbers, ownFixes := slices.Sorted(maps.Keys(p.calls)), p.clockFixes()
	for i, number := range numbers {
		// A sample stands for the instances since the one before; the first of a late phase, for as many as the next.
		s := sample{party: p, calls: p.calls[number], weight: 1}
		if next := max(i, 1); next < len(numbers) {
			s.weight = float64(min(number, numbers[next]-numbers[next-1]))
		}
		switch s.shape = p.shapeOf(s.calls[0].Function); {
		case !severalHosts(s.calls):
			s.blameLast()
			continue
		case s.shape == synchronising:
			s.fix = fixAt(s.calls)
		default:
			if s.fix = nearestFix(ownFixes, s.calls); s.fix == nil {
				s.fix = nearestFix(worldFixes, s.calls)
			}
		}
		if s.fix != nil {
			s.blameLast()
		} else if s.shape != neighbourhood {
			s.blameShortest()
		}
	}
}

// sample is one collective, on the members that recorded it.
type sample struct {
	*party
	calls  []call
	shape  shape
	weight float64
	fix    clockFix // nil on one host
}

func (s *sample) arrivalOf(c call) int64 { return c.arrival() - s.fix[c.host] }

// record notes that c waited so long for late. If that stayed longer still and
// members are missing, both may have waited for one of those.
func (s *sample) record(c, late call, waited int64) {
	c.sampled += s.weight * float64(c.Time)
	if waited = min(waited, int64(c.Time)); waited > 0 && (len(s.calls) >= s.size || int64(late.Time) < waited) {
		c.lay(late.rank, s.weight*float64(waited))
	}
}

// blameLast lays each member's wait to the one that arrived last before it left.
func (s *sample) blameLast() {
	lateFor := s.dependence()
	for _, c := range s.calls {
		late := lateFor(c)
		s.record(c, late, s.arrivalOf(late)-s.arrivalOf(c))
	}
}

// dependence returns what finds the call that another waited for, or else returns that call itself.
func (s *sample) dependence() func(call) call {
	byArrival := func(a, b call) int { return cmp.Compare(s.arrivalOf(a), s.arrivalOf(b)) }
	during := func(c, other call) bool {
		left := s.arrivalOf(c) + int64(c.Time)
		if other.host != c.host { // a fix is off by about as much as a message takes
			left += int64(c.Time) / 16
		}
		return s.arrivalOf(other) > s.arrivalOf(c) && s.arrivalOf(other) <= left
	}
	switch s.shape {
	case synchronising:
		last := slices.MaxFunc(s.calls, byArrival)
		return func(call) call { return last }
	case neighbourhood:
		byRank := map[int]call{}
		for _, c := range s.calls {
			byRank[c.rank] = c
		}
		return func(c call) call {
			late := c
			for _, rank := range s.neighbours[c.rank] {
				if other, found := byRank[rank]; found && during(c, other) && byArrival(other, late) > 0 {
					late = other
				}
			}
			return late
		}
	}
	slices.SortFunc(s.calls, byArrival)
	root := -1
	if rank, known := s.source(); known && s.shape == fromRoot {
		root = slices.IndexFunc(s.calls, func(c call) bool { return c.rank == rank })
	}
	return func(c call) call {
		if root >= 0 && during(c, s.calls[root]) {
			return s.calls[root]
		}
		left := s.arrivalOf(c) + int64(c.Time)
		next := sort.Search(len(s.calls), func(i int) bool { return s.arrivalOf(s.calls[i]) > left })
		// Of the two arrivals around the exit, the nearer one ended the wait.
		if before := s.calls[next-1]; next == len(s.calls) || !during(c, s.calls[next]) || left-s.arrivalOf(before) < s.arrivalOf(s.calls[next])-left {
			return before
		}
		return s.calls[next]
	}
}

// blameShortest needs no clock: the shortest call arrived last. Where several
// are short, some may have left early, and the sample tells nothing.
func (s *sample) blameShortest() {
	slices.SortFunc(s.calls, func(a, b call) int { return cmp.Compare(a.Time, b.Time) })
	late, next, longest := s.calls[0], s.calls[1], s.calls[len(s.calls)-1]
	if !farFrom(float64(next.Time), float64(late.Time), float64(longest.Time)) {
		return
	}
	for _, c := range s.calls {
		s.record(c, late, int64(c.Time-late.Time))
	}
}

// farFrom reports whether a value is beyond the lowest quarter of a range.
func farFrom(value, least, most float64) bool { return value > least+(most-least)/4 }
