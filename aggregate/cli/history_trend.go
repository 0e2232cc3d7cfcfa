package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"gomon/aggregate"
	"gomon/aggregate/internal/analysis/waits"
	"gomon/aggregate/internal/history"
	"gomon/aggregate/internal/units"
	"gomon/aggregate/internal/view/export"
	"gomon/aggregate/internal/view/summary"
	"gomon/monitor/prof"
)

func setupHistoryTrend(flags *pflag.FlagSet) func(*App, []string) error {
	var query aggregate.Query
	var metric aggregate.Metric
	flags.Var(choice[aggregate.View]{&query.View, aggregate.ViewNames}, "view", viewHelp)
	flags.Var(kindsFlag{&query.Kinds}, "kind", "only these, joined by commas: p2p, rma, coll, internal")
	flags.Var(choice[aggregate.Metric]{&metric, aggregate.MetricNames}, "metric", "what the change and the bars show; "+metricHelp)
	l := newListing(flags)
	return func(a *App, patterns []string) error {
		traffic := aggregate.KindNames(query.Kinds)
		switch {
		case metric == aggregate.Wait && cmp.Or(query.Kinds, query.View.Kinds()).Has(prof.Internal):
			return waits.ErrInternal
		case query.Kinds == 0:
			traffic = []string{aggregate.ViewNames[query.View]}
		case flags.Changed("view") && query.Kinds&^query.View.Kinds() != 0:
			return errors.New("--kind asks for traffic outside the view: leave out --view")
		case query.Kinds.Has(prof.Coll) && query.Kinds.Has(prof.Internal):
			a.warn("coll and internal both describe the collectives, so together they count them twice")
		}
		entries, err := l.entries(a, patterns)
		if err != nil {
			return err
		}
		points := history.Trend(entries, traffic, metric)
		switch l.format {
		case asJSON:
			return a.printJSON(points)
		case asCSV:
			return a.printCSV(trendRecords(points, metric))
		}
		return a.print(trendTable(points, metric, l.style))
	}
}

func decimal(value *float64) string {
	if value == nil {
		return ""
	}
	return strconv.FormatFloat(*value, 'f', -1, 64)
}

func trendRecords(points []history.Point, metric aggregate.Metric) (header string, rows [][]string) {
	header, measures := "name,start,ranks,bytes,msgs,change_percent,flags", history.MeasuresOf(points)
	if metric == aggregate.Wait {
		header += ",wait_seconds"
	}
	for _, m := range measures {
		header += "," + units.Column(m)
	}
	for _, p := range points {
		row := []string{export.Inert(p.Name), stamp(p.Start, time.RFC3339), strconv.Itoa(p.Ranks),
			digits(p.Bytes), digits(p.Msgs), decimal(p.Change), strings.Join(p.Flags, " ")}
		if metric == aggregate.Wait {
			row = append(row, decimal(p.Waited))
		}
		for _, m := range measures {
			value, known := p.Measured(m)
			row = append(row, decimal(nullUnless(known, units.Number(m, value))))
		}
		rows = append(rows, row)
	}
	return header, rows
}

func trendTable(points []history.Point, metric aggregate.Metric, style summary.Style) string {
	largest, measures := 0.0, history.MeasuresOf(points)
	for _, p := range points {
		largest = max(largest, p.Value)
	}
	var rows [][]string
	for _, p := range points {
		var perRank *big.Int
		if p.Bytes != nil && p.Ranks > 0 {
			perRank = new(big.Int).Div(p.Bytes, big.NewInt(int64(p.Ranks)))
		}
		amounts := []string{style.Size(p.Bytes), style.Size(perRank), summary.Number(p.Msgs)}
		if metric == aggregate.Wait {
			if amounts = []string{"?", "?"}; p.Waited != nil {
				amounts = []string{units.Time(p.Value), units.Time(p.Value / float64(max(1, p.Ranks)))}
			}
		}
		rows = append(rows, slices.Concat([]string{labelled(p.Name, p.Flags), stamp(p.Start, time.DateTime), strconv.Itoa(p.Ranks)},
			timeCells(p), measureCells(p, measures), amounts, []string{changeText(p.Change), summary.Proportion(p.Value, largest)}))
	}
	titles := []string{"Bytes", "Per rank", "Messages"}
	if metric == aggregate.Wait {
		titles = []string{metric.Legend().Title, "Per rank"}
	}
	header := []string{"Name", "Started (UTC)", "Ranks", "Time", "In MPI"}
	for _, m := range measures {
		header = append(header, units.TitleOverRanks(m, "all ranks"))
	}
	return summary.Listing(slices.Concat(header, titles, []string{"Change", ""}), rows, 2)
}

// timeCells gives the run's duration, and the ranks' share in MPI.
func timeCells(p history.Point) []string {
	t := p.Time
	if t == nil || t.Wall == 0 {
		return []string{"?", "?"}
	}
	return []string{units.Time(p.Seconds * 1e9), units.PercentWithin(t.MPI/t.Wall, t.Margin/t.Wall)}
}

func measureCells(p history.Point, measures []prof.Measure) []string {
	cells := slices.Repeat([]string{"?"}, len(measures))
	for i, m := range measures {
		if value, known := p.Measured(m); known {
			cells[i] = units.Measured(m, value)
		}
	}
	return cells
}

// changeText never rounds a change to none.
func changeText(percent *float64) string {
	switch {
	case percent == nil:
		return ""
	case *percent == 0:
		return "0%"
	case math.Abs(*percent) < 0.1:
		return fmt.Sprintf("%+.1g%%", *percent)
	}
	return cmp.Or(units.Surge(*percent), fmt.Sprintf("%+.1f%%", *percent))
}
