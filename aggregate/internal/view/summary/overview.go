package summary

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"gomon/aggregate"
	"gomon/aggregate/internal/units"
	"gomon/monitor/prof"
)

// Overview returns a table with a row for each phase of a run.
func (s Style) Overview(run *aggregate.Run) string {
	return "== " + s.title() + " in each of " + units.Counted(len(run.Phases), "phase") + " ==\n\n" + s.overview(run.Phases)
}

func (s Style) overview(phases []*aggregate.Phase) string {
	totals := make([]aggregate.ByKind, len(phases))
	weights := make([]float64, len(phases))
	for i, phase := range phases {
		if s.Metric == aggregate.Wait {
			totals[i] = phase.WaitTotals()
		} else {
			totals[i] = phase.Stats().Kinds
		}
		weights[i] = s.Metric.Of(totals[i].Sum(phases[0].Origin.Kinds(aggregate.App)))
	}
	header, rows := table.Row{"Phase", "Name"}, make([]table.Row, len(phases))
	for i, phase := range phases {
		_, base := filepath.Split(phase.Prefix)
		name := units.Clip(cmp.Or(phase.Name, base), 30)
		if labels := phase.Labels(); len(labels) > 0 {
			name += " [" + strings.Join(labels, ", ") + "]"
		}
		rows[i] = table.Row{phase.Index, name}
	}
	column := func(title string, cell func(i int) string) {
		header = append(header, title)
		for i := range rows {
			rows[i] = append(rows[i], cell(i))
		}
	}
	if phases[0].Origin == aggregate.Gomon {
		column("Time", func(i int) string { return units.Time(float64(phases[i].Duration)) })
	}
	if slices.ContainsFunc(phases, (*aggregate.Phase).Timed) {
		ratings := make([][3]string, len(phases))
		for i, phase := range phases {
			if e, err := phase.Efficiency(); err == nil {
				ratings[i] = [3]string{e.LoadBalance.String(), e.Communication.String(), e.Parallel.String()}
			}
		}
		for j, title := range []string{"Balance", "Comm.", "Parallel"} {
			column(title, func(i int) string { return cmp.Or(ratings[i][j], unknown) })
		}
	}
	for kind := range prof.NumKinds {
		if slices.ContainsFunc(totals, func(t aggregate.ByKind) bool { return !t[kind].IsZero() }) {
			column(kind.String(), func(i int) string {
				if !phases[i].Observed.Has(kind) || s.Metric == aggregate.Wait && !phases[i].Timed() {
					return "?"
				}
				return s.total(totals[i][kind])
			})
		}
	}
	largest := slices.Max(weights)
	column("", func(i int) string { return Proportion(weights[i], largest) })
	return Columns(header, rows, 2)
}

func (s Style) total(t aggregate.Total) string {
	switch {
	case t.IsZero():
		return none
	case s.Metric == aggregate.Msgs:
		return Digits(t.Msgs)
	case s.Metric == aggregate.Avg:
		return s.mean(t)
	case s.Metric == aggregate.Wait:
		return t.Waited.String()
	}
	return s.bytes(t.Bytes)
}
