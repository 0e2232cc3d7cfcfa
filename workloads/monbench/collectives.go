//go:build mpi

package monbench

import (
	"fmt"
	"io"
	"slices"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/pflag"

	"gomon/workloads/internal/microbench"
	"gomon/workloads/internal/traffic"
	"gomon/workloads/mpi"
)

var barrierCommand = command{
	name:    "barrier",
	summary: "the latency of a barrier",
	help: `On any number of ranks: calls MPI_Barrier again and again, and prints the
microseconds per call on the slowest rank.

Example:
  mpirun -n 8 monbench barrier`,
	ranks:  anyRanks,
	define: defineBarrier,
	checks: []string{"--iterations 20"},
}

func defineBarrier(flags *pflag.FlagSet) workload {
	iterations := newSizing(flags).iterations(effort{100000, 10000}, "number of barriers")
	format := formatOption(flags)
	var barrier microbench.Barrier
	run := func(world mpi.World, stdout io.Writer) error {
		barrier.Iterations = iterations()
		t := barrier.Run(world)
		return format.write(stdout, results{
			columns: table.Row{"ranks", "iterations", "barrier_us"},
			rows:    []table.Row{{world.Size, t.Iterations, microsEach(slices.Max(t.Seconds), t.Iterations)}},
		})
	}
	return workload{run, func(plan traffic.Plan, members []int) { barrier.Plan(plan, members) }}
}

var exchangeCommand = command{
	name:    "exchange",
	summary: "an all-to-all, by size",
	help: `On any number of ranks: times MPI_Alltoall on the slowest rank. A size is what a
rank sends to each rank, and the bandwidth is that of one rank, its own block
included. Unless --max-bytes is given, the sizes end where a rank sends 4 MiB in all.

Example:
  mpirun -n 8 monbench exchange --format csv`,
	ranks:  anyRanks,
	define: defineExchange,
	checks: []string{"--iterations 2 --min-bytes 0 --max-bytes 4096"},
}

func defineExchange(flags *pflag.FlagSet) workload {
	size := newSizing(flags)
	sweep := size.sweep(size.iterations(effort{10000, 1000}, "calls for each size, by default fewer if large"), sweepBudget)
	format := formatOption(flags)
	var exchange microbench.Exchange
	run := func(world mpi.World, stdout io.Writer) error {
		exchange.Sweep = sweep()
		if err := validateSweep(exchange.Sweep); err != nil {
			return err
		}
		if !flags.Changed("max-bytes") {
			exchange.MaxBytes = max(exchange.MinBytes, exchange.MaxBytes/world.Size)
		}
		if err := validateBuffer(exchange.MaxBytes*world.Size, fmt.Sprintf("an exchange among %d ranks", world.Size)); err != nil {
			return err
		}
		r := results{columns: table.Row{"bytes", "ranks", "iterations", "exchange_us", "mb_per_s"}}
		for _, t := range exchange.Run(world) {
			seconds := slices.Max(t.Seconds)
			r.rows = append(r.rows, table.Row{t.Bytes, world.Size, t.Iterations,
				microsEach(seconds, t.Iterations), megabytesPerSecond(seconds, t.Bytes*world.Size, t.Iterations)})
		}
		return format.write(stdout, r)
	}
	return workload{run, func(plan traffic.Plan, members []int) { exchange.Plan(plan, members) }}
}
