//go:build mpi

package monbench

import (
	"cmp"
	"io"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/pflag"

	"gomon/workloads/internal/microbench"
	"gomon/workloads/internal/traffic"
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

func defineFlood(flags *pflag.FlagSet) workload {
	size := newSizing(flags)
	sweep := size.sweep(size.iterations(effort{10000, 1000}, "messages of each size, by default fewer if large"), sweepBudget)
	flood := microbench.Flood{Depth: 64}
	intOption(flags, &flood.Depth, "depth", 1, microbench.MaxDepth, "messages in flight")
	flags.BoolVar(&flood.Blocking, "blocking", false, "wait in MPI_Waitsome instead of polling MPI_Testsome")
	flags.BoolVar(&flood.SeparateBuffers, "separate-buffers", false, "give each message in flight its own buffer")
	format := formatOption(flags)
	run := func(world mpi.World, stdout io.Writer) error {
		flood.Sweep = sweep()
		if err := cmp.Or(validateSweep(flood.Sweep), validateBuffer(flood.BufferBytes(), "--separate-buffers")); err != nil {
			return err
		}
		r := results{columns: table.Row{"bytes", "sender", "receiver", "depth", "iterations", "message_us", "mb_per_s"}}
		for _, t := range flood.Run(world) {
			for _, pair := range microbench.Pairs(world.Size) {
				seconds := t.Seconds[pair.Receiver]
				r.rows = append(r.rows, table.Row{t.Bytes, pair.Sender, pair.Receiver, t.Depth, t.Iterations,
					microsEach(seconds, t.Iterations), megabytesPerSecond(seconds, t.Bytes, t.Iterations)})
			}
		}
		return format.write(stdout, r)
	}
	return workload{run, func(plan traffic.Plan, members []int) { flood.Plan(plan, members) }}
}
