package report

import (
	"fmt"
	"math"

	"gomon/aggregate"
	"gomon/aggregate/units"
)

// spent is nanoseconds, summed over some ranks.
type spent struct {
	Ranks  int     `json:"ranks"`
	Wall   float64 `json:"wall"`
	MPI    float64 `json:"mpi"`
	Margin float64 `json:"margin"` // how far MPI may be off
}

func (s *spent) add(t aggregate.RankTime) {
	s.Ranks++
	s.Wall += float64(t.Wall)
	s.MPI += float64(t.MPI)
	s.Margin += float64(t.Margin)
}

// spentIn returns the sum over the ranks, which has none if the time is unknown.
func spentIn(phase *aggregate.Phase) (sum spent) {
	if phase.Timed() {
		for _, t := range phase.RankTimes() {
			sum.add(t)
		}
	}
	return sum
}

func (s spent) share(ns, margin float64) string {
	return units.PercentWithin(ns/max(1, s.Wall), margin/max(1, s.Wall))
}

// times is where the time of a phase went.
type times struct {
	Total      spent   `json:"total"`
	Bin        int     `json:"bin"` // ranks in an element of ByRank
	ByRank     []spent `json:"byRank"`
	Efficiency string  `json:"efficiency"`
	Sites      []site  `json:"sites"`
}

type site struct {
	Function string  `json:"function"`
	Place    string  `json:"place"`
	Time     string  `json:"time"`
	Share    string  `json:"share"`
	Weight   float64 `json:"weight"` // its part of the longest
	total
}

func (b *builder) timesOf(phase *aggregate.Phase) *times {
	t := &times{Bin: 1, Efficiency: efficiency(phase)}
	for divideUp(b.Ranks, t.Bin) > b.limits.side {
		t.Bin *= 2
	}
	if t.Bin > 1 {
		b.shorten("each bar of the time by rank is the mean of %d ranks; monagg export --table ranks gives single ones", t.Bin)
	}
	t.ByRank = make([]spent, divideUp(b.Ranks, t.Bin))
	for _, rank := range phase.RankTimes() {
		t.Total.add(rank)
		t.ByRank[rank.Rank/t.Bin].add(rank)
	}
	t.Sites = b.sitesOf(phase, t.Total)
	return t
}

func efficiency(phase *aggregate.Phase) string {
	e, err := phase.Efficiency()
	if err != nil {
		return text("efficiency is not rated, as " + err.Error())
	}
	return fmt.Sprintf("load balance %s, communication efficiency %s, parallel efficiency %s",
		units.PercentWithin(e.LoadBalance, e.LoadBalanceMargin),
		units.PercentWithin(e.Communication, e.CommunicationMargin), units.PercentWithin(e.Parallel, e.ParallelMargin))
}

// sitesOf lists the longest sites, and then the others as one.
func (b *builder) sitesOf(phase *aggregate.Phase, all spent) []site {
	sums := phase.SiteTimes(func(s aggregate.Site) aggregate.Site { return s })
	row := func(function, place string, t aggregate.SiteTime) site {
		weight := math.Round(100*t.Time/max(1, sums[0].Time)) / 100
		return site{text(function), text(place), units.TimeWithin(t.Time, t.Margin), all.share(t.Time, t.Margin), min(1, weight), totalOf(t.Total)}
	}
	sites := []site{}
	var rest aggregate.SiteTime
	for i, t := range sums {
		if i < b.limits.sites {
			sites = append(sites, row(t.Function, b.locate(t.Site), t))
		} else {
			rest.Total, rest.Time, rest.Margin = rest.Plus(t.Total), rest.Time+t.Time, rest.Margin+t.Margin
		}
	}
	if others := len(sums) - len(sites); others > 0 {
		sites = append(sites, row("others", fmt.Sprint(others, " more; monagg export --table sites lists them"), rest))
	}
	return sites
}
