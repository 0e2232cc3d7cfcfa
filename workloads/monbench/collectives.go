//go:build mpi

package monbench

import (
	"fmt"
	"io"
	"slices"

	"gomon/workloads/internal/microbench"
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

func defineBarrier(o *options) job {
	var barrier microbench.Barrier
	o.iterations(&barrier.Iterations, effort{100000, 10000}, "number of barriers")
	format := o.format()
	return func(world mpi.World, stdout io.Writer) error {
		t := barrier.Run(world)
		r := newResults("ranks", "iterations", "barrier_us")
		r.add(world.Size, t.Iterations, microsEach(slices.Max(t.Seconds), t.Iterations))
		return format.write(stdout, r)
	}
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

func defineExchange(o *options) job {
	var exchange microbench.Exchange
	o.iterations(&exchange.Iterations, effort{10000, 1000}, "calls for each size, by default fewer if large")
	o.sizes(&exchange.Sweep, sweepBudget)
	format := o.format()
	return func(world mpi.World, stdout io.Writer) error {
		if !o.Changed("max-bytes") {
			exchange.MaxBytes = max(exchange.MinBytes, exchange.MaxBytes/world.Size)
		}
		if err := validateBuffer(exchange.MaxBytes*world.Size, fmt.Sprintf("an exchange among %d ranks", world.Size)); err != nil {
			return err
		}
		r := newResults("bytes", "ranks", "iterations", "exchange_us", "mb_per_s")
		for _, t := range exchange.Run(world) {
			seconds := slices.Max(t.Seconds)
			r.add(t.Bytes, world.Size, t.Iterations,
				microsEach(seconds, t.Iterations), megabytesPerSecond(seconds, t.Bytes*world.Size, t.Iterations))
		}
		return format.write(stdout, r)
	}
}
