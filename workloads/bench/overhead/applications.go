package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
	"golang.org/x/sync/errgroup"

	"gomon/workloads/internal/bench"
	"gomon/workloads/internal/stats"
	"gomon/workloads/launch"
)

const (
	water = "workloads/tests/apps/testdata/water"
	// loop is the figure of an application: the seconds of its timed steps, by its own clock.
	loop = "loop"
	// roundTime is about how long a pair of jobs has the cores.
	roundTime = 15 * time.Second
	// With fewer rounds, two standard errors are far from a 95% interval.
	fewestRounds = 10
)

type application struct {
	name string
	// steps are timed, and take some 5 s. Half as many come before them, in which the keeper settles.
	steps int
	job   func(untimed, timed int) job
}

var applications = []application{
	{"LAMMPS, 32,000 atoms", 560, lammps(20)},
	{"LAMMPS, 500 atoms", 34000, lammps(5)},
	{"GROMACS, 5,184 atoms", 1800, gromacs},
}

func lammps(cells int) func(untimed, timed int) job {
	return func(untimed, timed int) job {
		input, _ := filepath.Abs(probes + "melt.lmp") // LAMMPS would say that it is missing
		args := fmt.Sprintf("lmp -log none -var cells %d -var untimed %d -var timed %d -in", cells, untimed, timed)
		return job{2, func(*setup) []string { return append(strings.Fields(args), input) },
			parseOne(loop, `(?s).*Loop time of ([\d.]+)`, func(seconds float64) float64 { return seconds })}
	}
}

// gromacs does no tuning or balancing, which would go by times that the slices have stretched.
func gromacs(untimed, timed int) job {
	args := fmt.Sprintf("gmx_mpi mdrun -ntomp 1 -notunepme -dlb no -pin off -noconfout -resetstep %d -nsteps %d -s", untimed, untimed+timed)
	return job{2, func(s *setup) []string { return append(strings.Fields(args), s.dir+"/water.tpr") },
		parseOne(loop, `Time: +[\d.]+ +([\d.]+)`, func(seconds float64) float64 { return seconds })}
}

func timeApplications(ctx context.Context, build string) error {
	dir := filepath.Join(build, "bench", "applications")
	if err := launch.RunAll(ctx, []string{"GMX_MAXBACKUP=-1"}, []string{"mkdir", "-p", dir},
		[]string{"gmx", "genconf", "-f", "/usr/share/gromacs/top/spc216.gro", "-nbox", "2", "-o", dir + "/water.gro"},
		[]string{"gmx", "grompp", "-f", water + ".mdp", "-p", water + ".top", "-c", dir + "/water.gro", "-po", dir + "/water.mdp", "-o", dir + "/water.tpr"}); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Timing %d applications at an age of %s, %d times over\n", len(applications), *age, *rounds)
	model := setup{mpi: launch.OpenMPI, dir: dir, env: []string{busyWaiting}}
	var pairs [][]*setup
	for range applications {
		pairs = append(pairs, []*setup{model.under(noMonitor), model.under(gomon, preload(build)...)})
	}
	runs, ctx := errgroup.WithContext(ctx)
	runs.SetLimit(1 + int(*age/roundTime)) // with more, rounds would grow older than the age
	var cores sync.Mutex
	for round := range *rounds {
		for i, a := range applications {
			pair := []*setup{pairs[i][round%2], pairs[i][1-round%2]}
			runs.Go(func() error { return measureTogether(ctx, &cores, a.job(a.steps/2, a.steps), pair) })
		}
	}
	if err := runs.Wait(); err != nil {
		return err
	}
	t := bench.Table("On 2 ranks", "Bare, s", "A step, ms", "gomon adds", "95% interval")
	for i, a := range applications {
		bare, monitored := pairs[i][0].samples[loop], pairs[i][1].samples[loop]
		share, margin := slowdown(bare, monitored)
		seconds := stats.Sort(bare).Percentile(50) / float64(len(pairs[i]))
		interval := "unknown from so few rounds"
		if *rounds >= fewestRounds {
			interval = fmt.Sprintf("%.2f%% to %.2f%%", 100*(share-margin), 100*(share+margin))
		}
		t.AppendRow(table.Row{a.name, fmt.Sprintf("%.2f", seconds), fmt.Sprintf("%.3g", 1e3*seconds/float64(a.steps)),
			fmt.Sprintf("%.2f%%", 100*share), interval})
	}
	_, err := fmt.Println(t.Render())
	return err
}

// slowdown compares the runs of each round. Its margin is two standard errors.
func slowdown(bare, monitored []float64) (share, margin float64) {
	var logs []float64
	for i, seconds := range monitored {
		logs = append(logs, math.Log(seconds/bare[i]))
	}
	rounds := stats.Sort(logs)
	return math.Expm1(rounds.Mean()), 2 * rounds.Deviation() / math.Sqrt(float64(len(rounds)))
}
