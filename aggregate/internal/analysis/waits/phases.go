package waits

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gomon/aggregate"
	"gomon/aggregate/internal/group"
	"gomon/monitor/prof"
)

// Who was late is an estimate, and estimates of the parts need not add up to one of the whole.
// So a run's phases are blamed once, together, and a sum of them or the whole run adds up the result.

// blame is who was late in the collectives of some phases, and in their calls on many requests.
type blame struct {
	sites     []aggregate.Site // by listedSite.index
	siteWaits []*siteWait      // in the order of the ranks
}

// blameEach returns a blame for each phase. They share their sites.
func blameEach(phases ...*aggregate.Phase) []blame {
	var table Table
	sites, blames := aggregate.NewSiteMemo(table.list), make([]blame, len(phases))
	for i, p := range phases {
		blames[i].siteWaits = findLate(p.Ranks(), sites)
	}
	if len(phases) > 1 {
		type place struct {
			rank int
			site *listedSite
			comm prof.CommID
		}
		for _, siteWaits := range group.By(sumBlames(blames).siteWaits, func(s *siteWait) place { return place{s.rank, s.listedSite, s.comm} }) {
			extrapolate(siteWaits)
		}
	}
	for i, p := range phases {
		if among := findLatePeers(p, sites); among != nil {
			blames[i].siteWaits = group.SortedBy(append(blames[i].siteWaits, among...), func(s *siteWait) int { return s.rank }, cmp.Compare)
		}
	}
	for i := range blames {
		blames[i].sites = table.sites
	}
	return blames
}

func sumBlames(blames []blame) (sum blame) {
	for _, b := range blames {
		sum.sites, sum.siteWaits = b.sites, append(sum.siteWaits, b.siteWaits...)
	}
	sum.siteWaits = group.SortedBy(sum.siteWaits, func(s *siteWait) int { return s.rank }, cmp.Compare)
	return sum
}

// blameOf takes a phase's part of the blame that its run shares, if it can.
func blameOf(p *aggregate.Phase) blame {
	run := p.Run
	if run == nil || len(run.Phases) < 2 || p.Whole && !coversWaits(run.Phases, p) {
		return blameEach(p)[0]
	}
	shared := aggregate.Recall(&run.Memo, tableKey{}, func() map[*aggregate.Phase]blame {
		byPhase := map[*aggregate.Phase]blame{}
		for i, b := range blameEach(run.Phases...) {
			byPhase[run.Phases[i]] = b
		}
		return byPhase
	})
	phases := p.Summands
	if p.Whole {
		phases = run.Phases
	}
	return sumBlames(group.Map(phases, func(phase *aggregate.Phase) blame { return shared[phase] }))
}

// coversWaits reports whether the phases hold each rank's waiting in the whole run, to a thousandth.
// They do not if some were not loaded, or never written.
func coversWaits(phases []*aggregate.Phase, whole *aggregate.Phase) bool {
	parts, all := waitedByRank(phases...), waitedByRank(whole)
	return maps.EqualFunc(parts, all, func(a, b float64) bool { return math.Abs(a-b) <= b/1000 })
}

func waitedByRank(phases ...*aggregate.Phase) map[int]float64 {
	sums := map[int]float64{}
	for _, phase := range phases {
		for _, p := range phase.Profiles {
			if p.Timing == nil {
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

func (s *siteWait) attributed() (ns float64) {
	for _, f := range s.blame {
		ns += f.ns
	}
	return ns
}

// extrapolate takes a rank's siteWaits at one site, by phase. Samples thin out as a run goes on, so most
// late phases have none. Their waiting beyond the usual transfer, as far as their totals
// do not explain it, goes to the late ranks of the next phase that has samples, or else of the last.
func extrapolate(siteWaits []*siteWait) {
	var transfer, calls float64
	var model *siteWait
	for _, s := range siteWaits {
		if s.sampled > 0 {
			transfer, calls = transfer+max(0, float64(s.total)-s.attributed()), calls+s.calls
			if s.blame != nil {
				model = s
			}
		}
	}
	for i, s := range slices.Backward(siteWaits) {
		from := model
		switch {
		case s.sampled > 0 && s.blame != nil:
			model = s
			continue
		case s.sampled > 0:
			continue
		case s.calls == 0 && i+1 < len(siteWaits): // all its time is in a call that ended later
			from = siteWaits[i+1]
		}
		if rest := float64(s.total) - s.attributed() - s.calls*transfer/max(1, calls); rest > 0 && from != nil {
			all := max(1, from.attributed())
			for _, f := range from.blame {
				s.attribute(f.rank, rest*f.ns/all)
			}
		}
	}
}
