//go:build mpi

package monbench

import (
	"fmt"
	"io"

	"gomon/workloads/internal/microbench"
	"gomon/workloads/internal/stats"
	"gomon/workloads/mpi"
)

var pingpongCommand = command{
	name:    "pingpong",
	summary: "latency between two ranks, with its distribution",
	help: `On 2 ranks: a message goes back and forth. Each round is timed, and gives one
sample of the one-way latency. Prints the samples' statistics in microseconds.

With --sweep, on 1 rank or an even number: each even rank sends to the next one,
which acknowledges with one byte. Prints the round trip for each size and pair.

Examples:
  mpirun -n 2 monbench pingpong --bytes 64 --rounds 100000
  mpirun -n 4 monbench pingpong --sweep --format csv --output sweep.csv`,
	ranksFor: func(o *options) rankRule {
		if sweeps, _ := o.GetBool("sweep"); sweeps {
			return pairedRanks
		}
		return rankRule{func(n int) bool { return n == 2 }, "2 ranks without --sweep", 2}
	},
	define: definePingpong,
	checks: []string{"--bytes 24 --warmup 5 --rounds 10 --iterations 3", "--sweep --iterations 3"},
}

// mostRounds keeps the samples under a gigabyte.
const mostRounds = 1e8

// pingpong serves both forms of the command.
type pingpong struct {
	rounds          microbench.Pingpong
	sweep           microbench.Acknowledged
	sweeps, endless bool
	output          string
	format          *format
}

func definePingpong(o *options) job {
	p := &pingpong{rounds: microbench.Pingpong{Iterations: 1}}
	o.afterParse(func() error {
		p.sweep.Iterations = p.rounds.Iterations
		return p.refuseOtherForm(o)
	})
	o.preset(&p.sweep.Iterations, "iterations", effort{10000, 1000})
	o.quickOption()
	o.number(&p.rounds.Bytes, "bytes", 0, largestMessage, "size of the message")
	o.number(&p.rounds.Iterations, "iterations", 1, mostIterations, "round trips in a round, or for each size of a sweep")
	o.count(&p.rounds.Rounds, "rounds", 1, mostRounds, effort{10000, 1000}, "number of samples")
	o.count(&p.rounds.Warmup, "warmup", 0, mostIterations, effort{10000, 1000}, "untimed round trips at the start")
	o.BoolVar(&p.endless, "endless", false, "go on until interrupted, with statistics after every --rounds rounds")
	o.BoolVar(&p.sweeps, "sweep", false, "run a range of sizes, 10000 times each or fewer if large")
	o.sizes(&p.sweep.Sweep, sweepBudget)
	o.StringVarP(&p.output, "output", "o", "", "write the results to this `FILE`")
	p.format = o.format()
	return func(world mpi.World, stdout io.Writer) error {
		if p.sweeps {
			return runIntoFile(world, p.output, stdout, p.runSweep)
		}
		return runIntoFile(world, p.output, stdout, p.runRounds)
	}
}

// refuseOtherForm refuses the options of the form that was not asked for.
func (p *pingpong) refuseOtherForm(o *options) error {
	foreign, relation := []string{"min-bytes", "max-bytes"}, "needs"
	if p.sweeps {
		foreign, relation = []string{"bytes", "rounds", "warmup", "endless"}, "does not go with"
	}
	for _, name := range foreign {
		if o.Changed(name) {
			return fmt.Errorf("--%s %s --sweep", name, relation)
		}
	}
	return nil
}

func (p *pingpong) runSweep(world mpi.World, out io.Writer) error {
	r := newResults("bytes", "sender", "receiver", "iterations", "round_trip_us", "mb_per_s")
	for _, t := range p.sweep.Run(world) {
		for _, pair := range microbench.Pairs(world.Size) {
			seconds := t.Seconds[pair.Sender]
			r.add(t.Bytes, pair.Sender, pair.Receiver, t.Iterations,
				microsEach(seconds, t.Iterations), megabytesPerSecond(seconds, t.Bytes, t.Iterations))
		}
	}
	return p.format.write(out, r)
}

func (p *pingpong) runRounds(world mpi.World, out io.Writer) error {
	rounds := p.rounds
	for first := true; first || p.endless; first = false {
		if seconds := rounds.Run(world); world.Rank == 0 {
			r := latencyResults(rounds, stats.Sort(seconds))
			r.continues = !first
			if *p.format == "table" && !p.endless {
				r = r.upright()
			}
			if err := p.format.write(out, r); err != nil {
				return fmt.Errorf("cannot write the results: %w", err)
			}
		}
		rounds.Warmup = 0
	}
	return nil
}

func latencyResults(p microbench.Pingpong, s stats.Sample) results {
	columns, row := []any{"bytes", "iterations", "rounds"}, []any{p.Bytes, p.Iterations, p.Rounds}
	for _, statistic := range []struct {
		name    string
		seconds float64
	}{
		{"min", s.Percentile(0)}, {"q1", s.Percentile(25)}, {"median", s.Percentile(50)}, {"q3", s.Percentile(75)},
		{"p90", s.Percentile(90)}, {"p99", s.Percentile(99)}, {"p99_9", s.Percentile(99.9)}, {"p99_99", s.Percentile(99.99)},
		{"max", s.Percentile(100)}, {"mean", s.Mean()}, {"stddev", s.Deviation()},
	} {
		columns, row = append(columns, statistic.name+"_us"), append(row, microsEach(statistic.seconds, 1))
	}
	r := newResults(columns...)
	r.add(row...)
	return r
}
