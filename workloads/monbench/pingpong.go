//go:build mpi

package monbench

import (
	"fmt"
	"io"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/pflag"

	"gomon/workloads/internal/microbench"
	"gomon/workloads/internal/stats"
	"gomon/workloads/internal/traffic"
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
	ranksFor: func(flags *pflag.FlagSet) rankRule {
		if sweeps, _ := flags.GetBool("sweep"); sweeps {
			return pairedRanks
		}
		return rankRule{func(n int) bool { return n == 2 }, "2 ranks without --sweep", 2}
	},
	define: definePingpong,
	checks: []string{"--bytes 24 --warmup 5 --rounds 10 --iterations 3", "--sweep --iterations 3"},
}

// mostRounds keeps the samples under a gigabyte.
const mostRounds = 1e8

// pingpongOptions serves both forms of the command.
type pingpongOptions struct {
	flags           *pflag.FlagSet
	format          *format
	sweeps, endless bool
	output          string
	rounds          func() microbench.Pingpong
	sweep           func() microbench.Sweep
}

func definePingpong(flags *pflag.FlagSet) workload {
	o := &pingpongOptions{flags: flags}
	size := newSizing(flags)
	bytes, iterations := 0, 1
	intOption(flags, &bytes, "bytes", 0, largestMessage, "size of the message")
	intOption(flags, &iterations, "iterations", 1, mostIterations, "round trips in a round, or for each size of a sweep")
	rounds := size.count("rounds", 1, mostRounds, effort{10000, 1000}, "number of samples")
	warmup := size.count("warmup", 0, mostIterations, effort{10000, 1000}, "untimed round trips at the start")
	o.rounds = func() microbench.Pingpong {
		return microbench.Pingpong{Bytes: bytes, Iterations: iterations, Rounds: rounds(), Warmup: warmup()}
	}
	flags.BoolVar(&o.endless, "endless", false, "go on until interrupted, with statistics after every --rounds rounds")
	flags.BoolVar(&o.sweeps, "sweep", false, "run a range of sizes, 10000 times each or fewer if large")
	o.sweep = size.sweep(func() int {
		if flags.Changed("iterations") {
			return iterations
		}
		return size.pick(effort{10000, 1000})
	}, sweepBudget)
	flags.StringVarP(&o.output, "output", "o", "", "write the results to this `FILE`")
	o.format = formatOption(flags)
	return workload{o.run, o.plan}
}

func (o *pingpongOptions) plan(plan traffic.Plan, members []int) {
	if o.sweeps {
		microbench.Acknowledged{Sweep: o.sweep()}.Plan(plan, members)
	} else {
		o.rounds().Plan(plan, members)
	}
}

func (o *pingpongOptions) run(world mpi.World, stdout io.Writer) error {
	if err := o.validate(); err != nil {
		return err
	}
	measure := o.runRounds
	if o.sweeps {
		measure = o.runSweep
	}
	return runIntoFile(world, o.output, stdout, measure)
}

func (o *pingpongOptions) validate() error {
	foreign, relation := []string{"min-bytes", "max-bytes"}, "needs"
	if o.sweeps {
		foreign, relation = []string{"bytes", "rounds", "warmup", "endless"}, "does not go with"
	}
	for _, name := range foreign {
		if o.flags.Changed(name) {
			return usagef("--%s %s --sweep", name, relation)
		}
	}
	return validateSweep(o.sweep())
}

func (o *pingpongOptions) runSweep(world mpi.World, out io.Writer) error {
	r := results{columns: table.Row{"bytes", "sender", "receiver", "iterations", "round_trip_us", "mb_per_s"}}
	for _, t := range (microbench.Acknowledged{Sweep: o.sweep()}).Run(world) {
		for _, pair := range microbench.Pairs(world.Size) {
			seconds := t.Seconds[pair.Sender]
			r.rows = append(r.rows, table.Row{t.Bytes, pair.Sender, pair.Receiver, t.Iterations,
				microsEach(seconds, t.Iterations), megabytesPerSecond(seconds, t.Bytes, t.Iterations)})
		}
	}
	return o.format.write(out, r)
}

func (o *pingpongOptions) runRounds(world mpi.World, out io.Writer) error {
	pingpong := o.rounds()
	for first := true; first || o.endless; first = false {
		if seconds := pingpong.Run(world); world.Rank == 0 {
			r := latencyResults(pingpong, stats.Sort(seconds))
			r.continues = !first
			if *o.format == "table" && !o.endless {
				r = r.upright()
			}
			if err := o.format.write(out, r); err != nil {
				return fmt.Errorf("cannot write the results: %w", err)
			}
		}
		pingpong.Warmup = 0
	}
	return nil
}

func latencyResults(p microbench.Pingpong, s stats.Sample) results {
	columns, row := table.Row{"bytes", "iterations", "rounds"}, table.Row{p.Bytes, p.Iterations, p.Rounds}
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
	return results{columns: columns, rows: []table.Row{row}}
}
