package diff

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"gomon/aggregate"
	"gomon/aggregate/internal/units"
	"gomon/aggregate/internal/view/summary"
)

// Style says how much of a report is shown.
type Style struct {
	Top     int  // rows in each list
	Details bool // the lists of each phase that changed, besides those of the total
}

// page is a report being laid out.
type page struct {
	strings.Builder
	Style
	scale scale
}

// Text lays the report out for people.
func (r *Report) Text(style Style) string {
	text := r.headline() + "\n"
	if r.Gate != nil {
		text += fmt.Sprintf("Gate: %s: %s.\n", strings.ToUpper(string(r.Gate.Result)), r.Gate)
	}
	return text + "\n" + summary.Columns(accountHeader, r.account(style.Top, units.Printable), 1) + "\n" + r.traffic(style)
}

// traffic is all that follows the verdict.
func (r *Report) traffic(style Style) string {
	p := &page{Style: style, scale: r.scale()}
	for side, run := range []RunInfo{r.A, r.B} {
		fmt.Fprintf(p, "%s  %s, world of %d", sideNames[side], units.Printable(run.Path), run.Ranks)
		if run.Command != "" {
			fmt.Fprintf(p, ": %.100s", units.Printable(run.Command))
		}
		p.WriteString("\n")
	}
	if r.PerRank {
		p.WriteString("The runs differ in size, so the counts are means per rank, and pairs are not compared.\n")
	}
	p.section(r.Total)
	p.phases(r)
	if r.Gate != nil && len(r.Gate.Rises) > 0 {
		p.rises(r.Gate)
	}
	return p.String()
}

func (p *page) heading(title string) { fmt.Fprintf(p, "\n== %s ==\n", units.Printable(title)) }

var countHeader = table.Row{"Bytes A", "Bytes B", "Change", "Msgs A", "Msgs B", "Change"}

func (s scale) row(c Change, labels ...any) table.Row {
	return slices.Concat(labels, s.cells(c.A.Bytes, c.B.Bytes), s.cells(c.A.Msgs, c.B.Msgs))
}

func (s scale) cells(a, b aggregate.Count) table.Row {
	if s == unscaled {
		return table.Row{summary.Digits(a), summary.Digits(b), s.change(a, b)}
	}
	return table.Row{fmt.Sprintf("%.2f", a.Float()/float64(s[0])), fmt.Sprintf("%.2f", b.Float()/float64(s[1])), s.change(a, b)}
}

// change never rounds a difference away.
func (s scale) change(a, b aggregate.Count) string {
	exact := s.percent(a, b)
	if exact == nil {
		return "from 0"
	}
	switch percent, _ := exact.Float64(); {
	case percent == 0:
		return "="
	case math.Abs(percent) < 0.01:
		return fmt.Sprintf("%+.1g%%", percent)
	default:
		return percentText(percent, "%+.2f%%")
	}
}

func percentText(percent float64, format string) string {
	return cmp.Or(units.Surge(percent), fmt.Sprintf(format, percent))
}

// list writes the first rows of a table of changes, if it has any.
func list[T any](p *page, labels table.Row, items []T, row func(T) table.Row) {
	listUnder(p, slices.Concat(labels, countHeader), len(labels), items, row)
}

func listUnder[T any](p *page, header table.Row, labels int, items []T, row func(T) table.Row) {
	var rows []table.Row
	for _, item := range items[:min(p.Top, len(items))] {
		rows = append(rows, row(item))
	}
	if rows != nil {
		p.WriteString("\n" + summary.Columns(header, rows, labels))
	}
	if len(items) > p.Top {
		fmt.Fprintf(p, " and %d more (--top %d shows them)\n", len(items)-p.Top, len(items))
	}
}

func (p *page) changed(s *Section) bool {
	return len(s.Comms)+len(s.Ranks)+len(s.Pairs)+len(s.Sizes) > 0 ||
		slices.ContainsFunc(s.Kinds, func(k KindChange) bool { return p.scale.changed(k.Change) })
}

func (p *page) section(s *Section) {
	p.heading(s.Title)
	var rows []table.Row
	for _, k := range s.Kinds {
		rows = append(rows, p.scale.row(k.Change, k.Kind))
	}
	rows = append(rows, unscaled.row(s.Busiest, "busiest rank"))
	p.WriteString(summary.Columns(slices.Concat(table.Row{"Kind"}, countHeader), rows, 1))
	if !p.changed(s) {
		p.WriteString("No change in traffic.\n")
	}
	list(p, table.Row{"Communicator", "Kind"}, s.Comms, func(c CommChange) table.Row {
		label := fmt.Sprintf("%.40s", units.Printable(c.Comm))
		if c.Status != Changed {
			label += " (" + string(c.Status) + ")"
		}
		return p.scale.row(c.Change, label, c.Kind)
	})
	list(p, table.Row{"Rank"}, s.Ranks, func(r RankChange) table.Row { return p.scale.row(r.Change, r.Rank) })
	for _, group := range []struct {
		status Status
		label  string
	}{{Changed, "Changed pair"}, {New, "New pair"}, {Vanished, "Vanished pair"}} {
		pairs := slices.DeleteFunc(slices.Clone(s.Pairs), func(c PairChange) bool { return c.Status != group.status })
		list(p, table.Row{group.label, "Kind"}, pairs, func(c PairChange) table.Row {
			return p.scale.row(c.Change, fmt.Sprintf("%d -> %d", c.Src, c.Dst), c.Kind)
		})
	}
	rows = nil
	for _, c := range s.Sizes {
		rows = append(rows, slices.Concat(table.Row{summary.BucketLabel(c.Bucket)}, p.scale.cells(c.A, c.B)))
	}
	if rows != nil {
		header := slices.Concat(table.Row{"Size of " + strings.Join(s.SizeKinds, " + ")}, countHeader[3:])
		p.WriteString("\n" + summary.Columns(header, rows, 1))
	}
}

// phases writes a row for each kind of each phase that changed.
func (p *page) phases(r *Report) {
	if len(r.Phases) == 0 {
		return
	}
	var rows []table.Row
	addKinds := func(title string, kinds []KindChange) {
		for _, k := range kinds {
			if p.scale.changed(k.Change) {
				rows = append(rows, p.scale.row(k.Change, units.Printable(title), k.Kind))
			}
		}
	}
	changed := slices.DeleteFunc(slices.Clone(r.Phases), func(s *Section) bool { return !p.changed(s) })
	for _, s := range changed {
		before := len(rows)
		if addKinds(s.Title, s.Kinds); len(rows) == before {
			rows = append(rows, table.Row{units.Printable(s.Title), "same totals"})
		}
	}
	addKinds(outsideTitle, r.Outside)
	p.heading("phases")
	fmt.Fprintf(p, "%d of %d changed.", len(changed), len(r.Phases))
	if len(changed) > 0 && !p.Details {
		p.WriteString(" --details or --phase shows how.")
	}
	p.WriteString("\n")
	list(p, table.Row{"Phase", "Kind"}, rows, func(row table.Row) table.Row { return row })
	if p.Details {
		for _, s := range changed {
			p.section(s)
		}
	}
}

func (p *page) rises(v *Verdict) {
	p.heading("over the gate's limit")
	listUnder(p, table.Row{"Where", "Communicator", "Kind", "Metric", "A", "B", "Change"}, 4, v.Rises, func(r Rise) table.Row {
		labels := table.Row{units.Printable(r.Where), units.Printable(cmp.Or(r.Comm, "all")), r.Kind, r.Metric}
		return slices.Concat(labels, p.scale.cells(r.A, r.B))
	})
}

// String gives the reason for the result.
func (v *Verdict) String() string {
	if v.doubted || v.Result == Inconclusive && v.Time == nil {
		return "the runs cannot be compared in full, as the warnings say; --allow-partial judges what there is"
	}
	var reasons []string
	switch subject := strings.Join(v.Metrics, " or "); {
	case len(v.Rises) > 0:
		reasons = append(reasons, subject+" rose by more than "+limitText(v.Limit))
	case subject != "":
		reasons = append(reasons, "no rise in "+subject+" of more than "+limitText(v.Limit))
	}
	if v.Time != nil {
		reasons = append(reasons, v.Time.Reason)
	}
	return strings.Join(reasons, "; ")
}

func limitText(percent float64) string { return strconv.FormatFloat(percent, 'f', -1, 64) + "%" }
