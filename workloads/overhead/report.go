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
	t.SetColumnConfigs([]table.ColumnConfig{
		{Number: 3, Align: text.AlignRight}, {Number: 4, Align: text.AlignRight}, {Number: 5, Align: text.AlignRight},
	})
	t.AppendHeader(table.Row{"MPI", "monitor", "best", "added to best", "median added", "quartiles"})
	for _, s := range setups {
		best := slices.Min(s.times)
		row := table.Row{s.mpi.Name, s.monitor, ns(best)}
		if s.bare != nil {
			added := slices.Sorted(slices.Values(s.added()))
			row = append(row, ns(best-slices.Min(s.bare.times)),
				ns(quantile(added, 0.5)), ns(quantile(added, 0.25))+" to "+ns(quantile(added, 0.75)))
		}
		t.AppendRow(row)
	}
	t.SetCaption("Nanoseconds for an 8-byte message to self, over %d rounds.", len(setups[0].times))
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

func ns(value float64) string { return fmt.Sprintf("%.1f", value) }

// quantile interpolates between the two nearest values.
func quantile(sorted []float64, q float64) float64 {
	position := q * float64(len(sorted)-1)
	below, above := sorted[int(position)], sorted[int(math.Ceil(position))]
	return below + (above-below)*(position-math.Floor(position))
}
