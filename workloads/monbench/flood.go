//go:build mpi

package monbench

import (
	"io"

	"gomon/workloads/internal/microbench"
	"gomon/workloads/mpi"
)

var floodCommand = command{
	name:    "flood",
	summary: "bandwidth with a window of non-blocking sends",
	help: `On 1 rank or an even number: each even rank streams messages to the next one,
and starts another as soon as one completes. Prints, for each size and pair, the
time per message and the bandwidth that the receiver saw.

Example:
  mpirun -n 2 monbench flood --depth 16 --blocking`,
	ranks:  pairedRanks,
	define: defineFlood,
	checks: []string{
		"--iterations 70 --max-bytes 8",
		"--iterations 6 --depth 4 --blocking --separate-buffers",
	},
}

func defineFlood(o *options) job {
	flood := microbench.Flood{Depth: 64}
	o.iterations(&flood.Iterations, effort{10000, 1000}, "messages of each size, by default fewer if large")
	o.sizes(&flood.Sweep, sweepBudget)
	o.number(&flood.Depth, "depth", 1, microbench.MaxDepth, "messages in flight")
	o.BoolVar(&flood.Blocking, "blocking", false, "wait in MPI_Waitsome instead of polling MPI_Testsome")
	o.BoolVar(&flood.SeparateBuffers, "separate-buffers", false, "give each message in flight its own buffer")
	o.afterParse(func() error { return validateBuffer(flood.BufferBytes(), "--separate-buffers") })
	format := o.format()
	return func(world mpi.World, stdout io.Writer) error {
		r := newResults("bytes", "sender", "receiver", "depth", "iterations", "message_us", "mb_per_s")
		for _, t := range flood.Run(world) {
			for _, pair := range microbench.Pairs(world.Size) {
				seconds := t.Seconds[pair.Receiver]
				r.add(t.Bytes, pair.Sender, pair.Receiver, t.Depth, t.Iterations,
					microsEach(seconds, t.Iterations), megabytesPerSecond(seconds, t.Bytes, t.Iterations))
			}
		}
		return format.write(stdout, r)
	}
}
