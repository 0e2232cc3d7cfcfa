package report

import (
	"fmt"
	"math"

	"gomon/aggregate"
	"gomon/aggregate/internal/units"
)

// spent is the time of the mean of some ranks: nanoseconds for a bar, and words for its tip.
type spent struct {
	Ranks   int     `json:"ranks"` // 0 if the time is unknown
	Wall    float64 `json:"wall"`
	MPI     float64 `json:"mpi"`
	Inside  string  `json:"inside"`
	Outside string  `json:"outside"`
	Share   string  `json:"share"`
}

func meanOf(sum aggregate.Spent) spent {
	if sum.Ranks == 0 {
		return spent{}
	}
	n := float64(sum.Ranks)
	wall, inMPI, margin := math.Round(sum.Wall/n), math.Round(sum.MPI/n), sum.Margin/n
	return spent{sum.Ranks, wall, inMPI, units.TimeWithin(inMPI, margin, wall), units.TimeWithin(wall-inMPI, margin, wall), sum.Share()}
}

func spentIn(phase *aggregate.Phase) spent {
	if !phase.Timed() {
		return spent{}
	}
	return meanOf(phase.Spent())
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
	t := &times{Total: spentIn(phase), Bin: 1, Efficiency: efficiency(phase), Sites: b.sitesOf(phase)}
	for divideUp(b.Ranks, t.Bin) > b.limits.side {
		t.Bin *= 2
	}
	if t.Bin > 1 {
		b.shorten("each bar of the time by rank is the mean of %d ranks; monagg export --table ranks gives single ones", t.Bin)
	}
	bins := make([]aggregate.Spent, divideUp(b.Ranks, t.Bin))
	for _, rank := range phase.RankTimes() {
		bins[rank.Rank/t.Bin].Add(rank)
	}
	for _, bin := range bins {
		t.ByRank = append(t.ByRank, meanOf(bin))
	}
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
func (b *builder) sitesOf(phase *aggregate.Phase) []site {
	all, sums := phase.Spent(), phase.Sites()
	row := func(function, place string, t aggregate.SiteTime) site {
		weight := math.Round(100*t.Time/max(1, sums[0].Time)) / 100
		return site{text(function), text(place), all.SiteTime(t), all.SiteShare(t), min(1, weight), totalOf(t.Total)}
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
