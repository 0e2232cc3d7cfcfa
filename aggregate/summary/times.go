package summary

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"gomon/aggregate"
	"gomon/aggregate/units"
	"gomon/monitor/prof"
)

// times is the section on where the time went, and who waited for whom.
func (s Style) times(phase *aggregate.Phase, width int) string {
	if !phase.Timed() {
		return labelled("Time in MPI", "unknown: it was not measured", width)
	}
	var wall, inMPI, margin float64
	ranks := phase.RankTimes()
	for _, r := range ranks {
		wall, inMPI, margin = wall+float64(r.Wall), inMPI+float64(r.MPI), margin+float64(r.Margin)
	}
	if inMPI == 0 && margin == 0 {
		return labelled("Time in MPI", "none was seen", width)
	}
	share := shareOf(wall)
	text := labelled("Time in MPI", share(inMPI, margin)+" of the ranks' "+strings.TrimSuffix(units.Time(wall)+"; "+extremes(ranks), "; "), width)
	isIO := func(site aggregate.Site) aggregate.Site {
		if site.IsIO() {
			return aggregate.Site{Function: "MPI_File_"}
		}
		return aggregate.Site{}
	}
	for _, io := range phase.SiteTimes(isIO) {
		if io.IsIO() {
			text += labelled("MPI-IO", fmt.Sprintf("%s of the ranks' time, for %s; it counts as time in MPI",
				share(io.Time, io.Margin), units.Bytes(io.Bytes.Float())), width)
		}
	}
	text += labelled("Efficiency", efficiency(phase), width)
	label := "Waiting for"
	for _, line := range s.roots(phase, ranks, wall) {
		text, label = text+labelled(label, line, width), ""
	}
	return text + "\n" + s.heaviest(phase)
}

func shareOf(wall float64) func(ns, margin float64) string {
	return func(ns, margin float64) string { return units.PercentWithin(ns/max(1, wall), margin/max(1, wall)) }
}

// extremes names the ranks with the least and the most of their time in MPI.
func extremes(ranks []aggregate.RankTime) string {
	share := func(r aggregate.RankTime) float64 { return float64(r.MPI) / float64(max(1, r.Wall)) }
	least, most := ranks[0], ranks[0]
	for _, r := range ranks {
		if share(r) < share(least) {
			least = r
		} else if share(r) > share(most) {
			most = r
		}
	}
	if least == most {
		return ""
	}
	on := func(r aggregate.RankTime) string {
		return fmt.Sprintf("%s on rank %d", units.PercentWithin(share(r), float64(r.Margin)/float64(max(1, r.Wall))), r.Rank)
	}
	return "from " + on(least) + " to " + on(most)
}

var ratingTitles = [...]string{"load balance", "communication", "parallel"}

// rate returns the efficiencies in the order of their titles.
func rate(phase *aggregate.Phase) (ratings [len(ratingTitles)]string, err error) {
	e, err := phase.Efficiency()
	if err != nil {
		return ratings, err
	}
	return [...]string{units.PercentWithin(e.LoadBalance, e.LoadBalanceMargin),
		units.PercentWithin(e.Communication, e.CommunicationMargin), units.PercentWithin(e.Parallel, e.ParallelMargin)}, nil
}

func efficiency(phase *aggregate.Phase) string {
	ratings, err := rate(phase)
	if err != nil {
		return "not rated, as " + err.Error()
	}
	for i, title := range ratingTitles {
		ratings[i] = title + " " + ratings[i]
	}
	return strings.Join(ratings[:], ", ")
}

// roots describes the gravest roots of the waiting, if together they cost a noticeable part of the time.
func (s Style) roots(phase *aggregate.Phase, ranks []aggregate.RankTime, wall float64) (lines []string) {
	const noticeable, shown = 0.05, 3
	roots := phase.Roots()
	if len(roots) == 0 {
		return nil
	}
	gravest := roots[0].Seconds
	roots = slices.DeleteFunc(roots, func(r aggregate.Root) bool { return r.Seconds < gravest/4 })
	var margin float64
	for _, r := range ranks {
		margin += float64(r.Margin)
	}
	if caused := nanoseconds(roots); caused < max(noticeable*wall, margin) {
		return nil
	}
	about := func(ns float64) string { return fmt.Sprintf("about %.2g%% of the ranks' time", min(99, 100*ns/wall)) }
	for i, root := range roots[:min(shown, len(roots))] {
		lines = append(lines, fmt.Sprintf("rank %d costs %s; others wait for it in %s at %s",
			root.Rank, about(nanoseconds(roots[i:i+1])), clip(root.Site.Function, 40), s.place(root.Site)))
	}
	if len(roots) > shown {
		var rest []int
		for _, root := range roots[shown:] {
			rest = append(rest, root.Rank)
		}
		slices.Sort(rest)
		lines = append(lines, fmt.Sprintf("and %s: %s", aggregate.RankList(prof.GroupOf(rest...)), about(nanoseconds(roots[shown:]))))
	}
	return lines
}

func nanoseconds(roots []aggregate.Root) (sum float64) {
	for _, root := range roots {
		sum += root.Seconds * 1e9
	}
	return sum
}

func (s Style) place(site aggregate.Site) string {
	switch {
	case s.Sites != nil:
		return clip(s.Sites.Locate(site), 100)
	case site.Object.Path == "":
		return unknown
	}
	return fmt.Sprintf("%s+%#x", clip(filepath.Base(site.Object.Path), 60), site.Offset)
}

// heaviest lists the functions that took longest, each with its longest sites.
func (s Style) heaviest(phase *aggregate.Phase) string {
	if !phase.Timed() {
		return ""
	}
	var wall float64
	for _, r := range phase.RankTimes() {
		wall += float64(r.Wall)
	}
	share := shareOf(wall)
	const shown, least = 5, 0.01
	functions := phase.SiteTimes(func(site aggregate.Site) aggregate.Site { return aggregate.Site{Function: site.Function} })
	sites := phase.Sites()
	if len(sites) == 0 {
		return ""
	}
	matters := func(list []aggregate.SiteTime) []aggregate.SiteTime {
		return slices.DeleteFunc(list[:min(shown, s.Top, len(list))], func(t aggregate.SiteTime) bool { return t.Time < least*sites[0].Time })
	}
	var rows []table.Row
	add := func(function, place string, t aggregate.SiteTime) {
		rows = append(rows, table.Row{clip(function, 40), place, Digits(t.Msgs), units.TimeWithin(t.Time, t.Margin), share(t.Time, t.Margin)})
	}
	listed := matters(slices.Clone(sites))
	for _, f := range matters(functions) {
		own := slices.DeleteFunc(slices.Clone(listed), func(t aggregate.SiteTime) bool { return t.Function != f.Function })
		if len(own) == 1 && own[0].Total == f.Total {
			add(f.Function, s.place(own[0].Site), f)
			continue
		}
		add(f.Function, "all sites", f)
		for _, site := range own {
			add("", s.place(site.Site), site)
		}
	}
	return Columns(table.Row{"Time in", "Called from", "Calls", "All ranks", "Share"}, rows, 2)
}
