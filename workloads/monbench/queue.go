//go:build mpi

package monbench

import (
	"io"
	"math/bits"
	"slices"
	"strconv"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/pflag"

	"gomon/workloads/internal/microbench"
	"gomon/workloads/internal/traffic"
	"gomon/workloads/mpi"
)

var queueCommand = command{
	name:    "queue",
	summary: "the cost of starting a send, by size and queue depth",
	help: `On 1 rank or an even number: each even rank starts a burst of MPI_Isend calls to
the next one, whose receives are already posted. Prints the microseconds spent in
each call, for each size and for bursts of 1, 2, 4 and so on.

Example:
  mpirun -n 2 monbench queue --depth 256 --max-bytes 65536`,
	ranks:  pairedRanks,
	define: defineQueue,
	checks: []string{"--iterations 2 --depth 8 --min-bytes 2048 --max-bytes 16384"},
}

func defineQueue(flags *pflag.FlagSet) workload {
	size := newSizing(flags)
	sweep := size.sweep(size.iterations(effort{1000, 100}, "bursts of each size and depth, by default fewer if large"),
		effort{256 << 20, 4 << 20})
	queue := microbench.Queue{Depth: 64}
	intOption(flags, &queue.Depth, "depth", 1, microbench.MaxDepth, "the burst doubles up to this")
	format := formatOption(flags)
	run := func(world mpi.World, stdout io.Writer) error {
		queue.Sweep = sweep()
		if err := validateSweep(queue.Sweep); err != nil {
			return err
		}
		timings, pairs := queue.Run(world), microbench.Pairs(world.Size)
		if *format == "table" {
			return format.write(stdout, queueGrid(timings, pairs, bits.Len(uint(queue.Depth))))
		}
		return format.write(stdout, queueList(timings, pairs))
	}
	return workload{run, func(plan traffic.Plan, members []int) { queue.Plan(plan, members) }}
}

func injection(t microbench.Timing, pair microbench.Pair) figure {
	return microsEach(t.Seconds[pair.Sender], t.Iterations*t.Depth)
}

// queueList has the same columns whatever the depth, for scripts.
func queueList(timings []microbench.Timing, pairs []microbench.Pair) results {
	r := results{columns: table.Row{"bytes", "sender", "receiver", "depth", "iterations", "inject_us"}}
	for _, t := range timings {
		for _, pair := range pairs {
			r.rows = append(r.rows, table.Row{t.Bytes, pair.Sender, pair.Receiver, t.Depth, t.Iterations, injection(t, pair)})
		}
	}
	return r
}

// queueGrid has a column for each of the depths.
func queueGrid(timings []microbench.Timing, pairs []microbench.Pair, depths int) results {
	r := results{caption: "µs per MPI_Isend, by depth", columns: table.Row{"bytes", "sender"}}
	for _, t := range timings[:depths] {
		r.columns = append(r.columns, strconv.Itoa(t.Depth))
	}
	for ofSize := range slices.Chunk(timings, depths) {
		for _, pair := range pairs {
			row := table.Row{ofSize[0].Bytes, pair.Sender}
			for _, t := range ofSize {
				row = append(row, injection(t, pair))
			}
			r.rows = append(r.rows, row)
		}
	}
	return r
}
