//go:build mpi

package monbench

import (
	"io"

	"gomon/workloads/internal/microbench"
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

func defineSelfsend(o *options) job {
	selfsend := microbench.Selfsend{Bytes: 8, Iterations: 2000, Trials: 500}
	o.number(&selfsend.Bytes, "bytes", 0, largestMessage, "size of a message")
	o.number(&selfsend.Iterations, "iterations", 1, mostIterations, "messages in a trial")
	o.number(&selfsend.Trials, "trials", 1, 1e9, "number of trials")
	format := o.format()
	return func(world mpi.World, stdout io.Writer) error {
		r := newResults("bytes", "iterations", "trials", "best_ns")
		r.add(selfsend.Bytes, selfsend.Iterations, selfsend.Trials, figureOf(selfsend.Run(world)*1e9))
		return format.write(stdout, r)
	}
}
