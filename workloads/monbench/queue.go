//go:build mpi

package monbench

import (
	"io"
	"math/bits"
	"slices"
	"strconv"

	"gomon/workloads/internal/microbench"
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

func defineQueue(o *options) job {
	queue := microbench.Queue{Depth: 64}
	o.iterations(&queue.Iterations, effort{1000, 100}, "bursts of each size and depth, by default fewer if large")
	o.sizes(&queue.Sweep, effort{256 << 20, 4 << 20})
	o.number(&queue.Depth, "depth", 1, microbench.MaxDepth, "the burst doubles up to this")
	format := o.format()
	return func(world mpi.World, stdout io.Writer) error {
		timings, pairs := queue.Run(world), microbench.Pairs(world.Size)
		if *format == "table" {
			return format.write(stdout, queueGrid(timings, pairs, bits.Len(uint(queue.Depth))))
		}
		return format.write(stdout, queueList(timings, pairs))
	}
}

func injection(t microbench.Timing, pair microbench.Pair) figure {
	return microsEach(t.Seconds[pair.Sender], t.Iterations*t.Depth)
}

// queueList has the same columns whatever the depth, for scripts.
func queueList(timings []microbench.Timing, pairs []microbench.Pair) results {
	r := newResults("bytes", "sender", "receiver", "depth", "iterations", "inject_us")
	for _, t := range timings {
		for _, pair := range pairs {
			r.add(t.Bytes, pair.Sender, pair.Receiver, t.Depth, t.Iterations, injection(t, pair))
		}
	}
	return r
}

// queueGrid has a column for each of the depths.
func queueGrid(timings []microbench.Timing, pairs []microbench.Pair, depths int) results {
	r := results{caption: "µs per MPI_Isend, by depth", columns: []any{"bytes", "sender"}}
	for _, t := range timings[:depths] {
		r.columns = append(r.columns, strconv.Itoa(t.Depth))
	}
	for ofSize := range slices.Chunk(timings, depths) {
		for _, pair := range pairs {
			row := []any{ofSize[0].Bytes, pair.Sender}
			for _, t := range ofSize {
				row = append(row, injection(t, pair))
			}
			r.add(row...)
		}
	}
	return r
}
