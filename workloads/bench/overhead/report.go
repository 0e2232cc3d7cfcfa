package main

import (
	"fmt"
	"slices"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"gomon/workloads/stats"
)

// probeTitles lists what is measured, in the order of the report.
var probeTitles = [][2]string{
	{"message", "message to self, ns"},
	{"rotation", "the same, 64 handles in turn, ns"},
	{"put", "put, ns"},
	{"allreduce", "allreduce, ns"},
	{"allreduce-2", "allreduce on 2 ranks, ns"},
	{"stub", "allreduce that goes to a serial stub, ns"},
	{"netpipe", "NetPIPE latency, ns"},
	{"lammps", "LAMMPS melt, ms"},
	{"first-flush", "first phase flush, ms"},
	{"flush", "later phase flush, ms"},
	{"send", "send to 26 neighbours, ns"},
	{"threads", "the same, 2 threads at once, ns"},
	{"memory", "peak memory, MB"},
}

// result is one probe on one MPI.
type result struct {
	mpi, probe, title string
	bare              float64
	added             map[string]stats.Sample // by monitor
}

// results gives, round by round, what each monitor adds to the bare MPI before it.
func results(setups []*setup) []result {
	var all []result
	for _, bare := range setups {
		for _, probe := range probeTitles {
			r := result{mpi: bare.name, probe: probe[0], title: probe[1], added: map[string]stats.Sample{}}
			base := bare.samples[r.probe]
			for _, s := range setups {
				if s.name != bare.name || s == bare || s.samples[r.probe] == nil {
					continue
				}
				added := slices.Clone(s.samples[r.probe])
				for round := range base {
					added[round] -= base[round]
				}
				r.added[s.monitor] = stats.Sort(added)
			}
			if base != nil {
				r.bare = stats.Sort(slices.Clone(base)).Percentile(50)
			}
			if bare.monitor == noMonitor && len(r.added) > 0 {
				all = append(all, r)
			}
		}
	}
	return all
}

func report(results []result) string {
	t := table.NewWriter()
	t.SetStyle(table.StyleLight)
	t.Style().Format.Header = text.FormatDefault
	t.AppendHeader(table.Row{"MPI", "What", "Bare", "Open MPI's monitor adds", "gomon adds", "Ratio"})
	for _, r := range results {
		bare, ratio := "", ""
		if r.bare > 0 {
			bare = fmt.Sprintf("%.1f", r.bare)
		}
		// A ratio means nothing unless the other monitor's cost stands out from the noise.
		if theirs := r.added[ompiMonitor]; theirs != nil && theirs.Percentile(25) > 0 {
			ratio = fmt.Sprintf("%.2f", r.added[gomon].Percentile(50)/theirs.Percentile(50))
		}
		t.AppendRow(table.Row{r.mpi, r.title, bare, spread(r.added[ompiMonitor]), spread(r.added[gomon]), ratio})
	}
	t.SetCaption("Medians over the rounds, with quartiles.")
	return t.Render()
}

func spread(sorted stats.Sample) string {
	if sorted == nil {
		return ""
	}
	return fmt.Sprintf("%.1f (%.1f to %.1f)", sorted.Percentile(50), sorted.Percentile(25), sorted.Percentile(75))
}
