package aggregate

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"

	"gomon/monitor/prof"
)

// Who was late is an estimate, and estimates of the parts need not add up to one of the whole.
// So a run's phases are blamed once, together, and a sum of them or the whole run adds up the result.

// blame is who was late in the collectives of some phases, and in their calls on many requests.
type blame struct {
	sites []Site  // by listedSite.index
	stays []*stay // in the order of the ranks
}

// blameEach returns a blame for each phase. They share their sites.
func blameEach(phases ...*Phase) []blame {
	var table waitTable
	sites, blames := NewSiteMemo(table.list), make([]blame, len(phases))
	for i, p := range phases {
		blames[i].stays = findLate(p.byRank(), sites)
	}
	if len(phases) > 1 {
		type place struct {
			rank int
			site *listedSite
			comm prof.CommID
		}
		for _, stays := range groupBy(sumBlames(blames).stays, func(s *stay) place { return place{s.rank, s.listedSite, s.comm} }) {
			lendSamples(stays)
		}
	}
	for i, p := range phases {
		if among := findLatePeers(p, sites); among != nil {
			blames[i].stays = sortedBy(append(blames[i].stays, among...), func(s *stay) int { return s.rank }, cmp.Compare)
		}
	}
	for i := range blames {
		blames[i].sites = table.sites
	}
	return blames
}

func sumBlames(blames []blame) (sum blame) {
	for _, b := range blames {
		sum.sites, sum.stays = b.sites, append(sum.stays, b.stays...)
	}
	sum.stays = sortedBy(sum.stays, func(s *stay) int { return s.rank }, cmp.Compare)
	return sum
}

// shareBlame has the phases and the whole run use one blame, which is worked out when first needed.
func (r *Run) shareBlame() {
	if len(r.Phases) < 2 {
		return
	}
	phases := slices.Clone(r.Phases)
	blames := sync.OnceValue(func() []blame { return blameEach(phases...) })
	for i, p := range phases {
		p.sharedBlame = func() blame { return blames()[i] }
	}
	if r.Whole != nil && coversWaits(phases, r.Whole) {
		r.Whole.sharedBlame = func() blame { return sumBlames(blames()) }
	}
}

// coversWaits reports whether the phases hold each rank's waiting in the whole run, to a thousandth.
// They do not if some were not loaded, or never written.
func coversWaits(phases []*Phase, whole *Phase) bool {
	parts, all := waitedByRank(phases...), waitedByRank(whole)
	return maps.EqualFunc(parts, all, func(a, b float64) bool { return math.Abs(a-b) <= b/1000 })
}

func waitedByRank(phases ...*Phase) map[int]float64 {
	sums := map[int]float64{}
	for _, phase := range phases {
		for _, p := range phase.Profiles {
			if untimed(p) {
				continue
			}
			var ns float64
			for _, w := range p.Waits() {
				ns += float64(w.Time)
			}
			sums[p.Rank] += ns
		}
	}
	return sums
}

// blameOfSum returns nil unless all the phases share their run's blame.
func blameOfSum(phases []*Phase) func() blame {
	if slices.ContainsFunc(phases, func(p *Phase) bool { return p.sharedBlame == nil }) {
		return nil
	}
	return func() blame {
		blames := make([]blame, len(phases))
		for i, p := range phases {
			blames[i] = p.sharedBlame()
		}
		return sumBlames(blames)
	}
}

func (p *Phase) blame() blame {
	if p.sharedBlame != nil {
		return p.sharedBlame()
	}
	return blameEach(p)[0]
}

func (s *stay) laid() (ns float64) {
	for _, f := range s.blame {
		ns += f.ns
	}
	return ns
}

// lendSamples takes a rank's stays at one site, by phase. Samples thin out as a run goes on, so most
// late phases have none. Their waiting beyond the usual transfer, as far as their totals
// do not explain it, goes to the late ranks of the next phase that has samples, or else of the last.
func lendSamples(stays []*stay) {
	var transfer, calls float64
	var lender *stay
	for _, s := range stays {
		if s.sampled > 0 {
			transfer, calls = transfer+max(0, float64(s.total)-s.laid()), calls+s.calls
			if s.blame != nil {
				lender = s
			}
		}
	}
	for i, s := range slices.Backward(stays) {
		from := lender
		switch {
		case s.sampled > 0 && s.blame != nil:
			lender = s
			continue
		case s.sampled > 0:
			continue
		case s.calls == 0 && i+1 < len(stays): // all its time is in a call that ended later
			from = stays[i+1]
		}
		if rest := float64(s.total) - s.laid() - s.calls*transfer/max(1, calls); rest > 0 && from != nil {
			all := max(1, from.laid())
			for _, f := range from.blame {
				s.lay(f.rank, rest*f.ns/all)
			}
		}
	}
}
