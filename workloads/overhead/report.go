package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

func report(setups []*setup) string {
	t := table.NewWriter()
	t.SetStyle(table.StyleLight)
	t.Style().Format.Header = text.FormatDefault
	t.SetColumnConfigs([]table.ColumnConfig{{Number: 3, Align: text.AlignRight}, {Number: 5, Align: text.AlignRight}})
	t.AppendHeader(table.Row{"MPI", "monitor", "ns per message", "quartiles", "ns added", "quartiles"})
	for _, s := range setups {
		row := append(table.Row{s.mpi.Name, s.monitor}, summary(s.times)...)
		if s.bare != nil {
			row = append(row, summary(s.added())...)
		}
		t.AppendRow(row)
	}
	t.SetCaption("An 8-byte message to self: medians of %d rounds.", len(setups[0].times))
	return t.Render()
}

// added returns the time beyond that of the bare MPI in the same round.
func (s *setup) added() []float64 {
	added := make([]float64, len(s.times))
	for round := range added {
		added[round] = s.times[round] - s.bare.times[round]
	}
	return added
}

func summary(values []float64) table.Row {
	sorted := slices.Sorted(slices.Values(values))
	return table.Row{
		fmt.Sprintf("%.1f", quantile(sorted, 0.5)),
		fmt.Sprintf("%.1f to %.1f", quantile(sorted, 0.25), quantile(sorted, 0.75)),
	}
}

// quantile interpolates between the two nearest values.
func quantile(sorted []float64, q float64) float64 {
	position := q * float64(len(sorted)-1)
	below, above := sorted[int(position)], sorted[int(math.Ceil(position))]
	return below + (above-below)*(position-math.Floor(position))
}
