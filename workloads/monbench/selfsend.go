//go:build mpi

package monbench

import (
	"io"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/pflag"

	"gomon/workloads/internal/selfsend"
	"gomon/workloads/internal/traffic"
	"gomon/workloads/mpi"
)

var selfsendCommand = command{
	name:    "selfsend",
	summary: "the time of a message from a rank to itself",
	help: `On 1 rank: times MPI_Irecv, MPI_Send and MPI_Wait to self, and prints the
nanoseconds per message in the fastest of many short trials. Run it with and
without a monitor to see what the monitor adds.

Example:
  mpirun -n 1 monbench selfsend --format csv`,
	ranks:  oneRank,
	define: defineSelfsend,
	checks: []string{"--trials 5"},
}

func defineSelfsend(flags *pflag.FlagSet) workload {
	options := selfsend.Options{Bytes: 8, Messages: 2000, Trials: 500}
	intOption(flags, &options.Bytes, "bytes", 0, largestMessage, "size of a message")
	intOption(flags, &options.Messages, "iterations", 1, mostIterations, "messages in a trial")
	intOption(flags, &options.Trials, "trials", 1, 1e9, "number of trials")
	format := formatOption(flags)
	run := func(_ mpi.World, stdout io.Writer) error {
		ns := figureOf(selfsend.Run(options))
		return format.write(stdout, results{
			columns: table.Row{"bytes", "iterations", "trials", "best_ns"},
			rows:    []table.Row{{options.Bytes, options.Messages, options.Trials, ns}},
		})
	}
	return workload{run, func(plan traffic.Plan, _ []int) {
		plan.Send("MPI_Send", plan.World(), 0, 0, uint64(options.Bytes), uint64(options.Messages*options.Trials))
	}}
}
