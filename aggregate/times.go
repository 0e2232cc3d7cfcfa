package aggregate

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"gomon/monitor/prof"
)

func untimed(p Profile) bool { return p.Timing == nil }

// Timed reports whether every profile of the phase tells its time in MPI.
func (p *Phase) Timed() bool { return !slices.ContainsFunc(p.Profiles, untimed) }

// CheckTimed explains why the phase's time is unknown, or returns nil.
func (p *Phase) CheckTimed() error {
	if p.Timed() {
		return nil
	}
	if p.Origin != Gomon {
		return errors.New("the files of Open MPI's monitor hold no times, so time in MPI is unknown, not zero")
	}
	where := p.Title()
	if slices.ContainsFunc(p.Profiles, func(p Profile) bool { return !untimed(p) }) {
		where += " on " + RankList(p.ranksWhere(untimed))
	}
	return fmt.Errorf("time in MPI was not measured in %s, so it is unknown, not zero: the job had GOMON_TIME=0, or an older gomon", where)
}

// Site is a call of an MPI function, in terms that hold for every rank.
type Site struct {
	Function string
	Object   prof.Object // zero for code that is in no object
	Offset   uint64      // of the return address
}

// SiteOf returns the site with an index in t.Sites.
func SiteOf(t *prof.Timing, index int) Site {
	s := &t.Sites[index]
	if s.Object == prof.NoObject {
		return Site{Function: s.Function}
	}
	return Site{s.Function, t.Objects[s.Object], s.Offset}
}

// RankTime is how a rank spent a phase.
type RankTime struct {
	Rank      int
	Wall, MPI time.Duration
	Margin    time.Duration // how far MPI may be off; 0 if every call was timed
	Bias      time.Duration // how much of MPI may be an artefact: see [prof.Timing.Bias]
	Stopped   time.Duration // not part of Wall
	// ThreadTime bounds the time of the rank's sites. It is Wall, unless threads together were in MPI for longer.
	ThreadTime time.Duration
}

func (p *Phase) sumRankTimes() []RankTime {
	times := slices.Grow([]RankTime(nil), len(p.Profiles)/max(1, len(p.Parts)))
	for own := range p.byRank() {
		if slices.ContainsFunc(own, untimed) {
			continue
		}
		t := RankTime{Rank: own[0].Rank}
		var variance float64
		var blur time.Duration
		for _, profile := range own {
			timing := profile.Timing
			var inSites time.Duration
			for i := range timing.Sites {
				s := &timing.Sites[i]
				variance, inSites, t.Bias = variance+varianceOf(s), inSites+s.Time, t.Bias+timing.Bias(s)
				blur += timing.Blur(s)
			}
			t.Wall, t.MPI, t.Stopped = t.Wall+timing.Wall, t.MPI+timing.MPI, t.Stopped+timing.Stopped
			if t.ThreadTime += timing.Wall; timing.Threads > 1 {
				t.ThreadTime += max(0, inSites-timing.Wall)
			}
		}
		t.MPI, t.Margin = Bounded(t.MPI, max(prof.Margin(variance, age(own[len(own)-1])), blur), t.Wall)
		t.Bias = min(t.Bias, t.MPI)
		times = append(times, t)
	}
	return times
}

// Bounded cuts an estimated time down to a limit, and its margin to what reaches both 0 and the limit.
func Bounded[T ~int64 | ~float64](estimate, margin, limit T) (T, T) {
	estimate = min(estimate, limit)
	return estimate, min(margin, max(estimate, limit-estimate))
}

func varianceOf(s *prof.Site) float64 { return float64(s.Deviation) * float64(s.Deviation) }

// age is how long the rank had run at the end of a profile.
func age(p Profile) time.Duration { return p.Phase.End.Sub(p.Run.Start) }

// byRank yields the profiles of each rank: in a sum, one for each phase.
func (p *Phase) byRank() iter.Seq[[]Profile] {
	return runsOf(sortedBy(p.Profiles, rankOf, cmp.Compare), rankOf)
}

// SiteTime is the use of some sites, summed over the ranks.
type SiteTime struct {
	Site
	Total                      // Msgs counts the calls
	Time, Margin, Bias float64 // ns, since those of a large job overflow a Duration
}

func (p *Phase) sumSites() []SiteTime { return p.SiteTimes(func(s Site) Site { return s }) }

// SiteTimes adds up the sites that have the same key, longest first.
func (p *Phase) SiteTimes(key func(Site) Site) []SiteTime {
	var sums []SiteTime
	var variances []float64 // of the current rank, by position in sums
	var used []int
	index := map[Site]int{}
	positions := NewSiteMemo(func(site Site) int {
		site = key(site)
		at := canonical(index, site, len(sums))
		if at == len(sums) {
			sums, variances = append(sums, SiteTime{Site: site}), append(variances, 0)
		}
		return at
	})
	for own := range p.byRank() {
		for _, profile := range own {
			if untimed(profile) {
				continue
			}
			for i, at := range positions.Of(profile.Timing) {
				s := &profile.Timing.Sites[i]
				sums[at].Include(prof.Volume{Bytes: s.Bytes, Msgs: s.Calls}, 1)
				sums[at].Time += float64(s.Time)
				sums[at].Bias += float64(profile.Timing.Bias(s))
				if variances[at] == 0 {
					used = append(used, at)
				}
				variances[at] += varianceOf(s)
			}
		}
		// Ranks that share a host share its ticks, so their errors need not cancel.
		ran := age(own[len(own)-1])
		for _, at := range used {
			sums[at].Margin += float64(prof.Margin(variances[at], ran))
			variances[at] = 0
		}
		used = used[:0]
	}
	slices.SortStableFunc(sums, func(a, b SiteTime) int { return cmp.Compare(b.Time, a.Time) })
	return sums
}

// IsIO reports whether the site is one of MPI-IO.
func (s Site) IsIO() bool { return strings.HasPrefix(s.Function, "MPI_File_") }
