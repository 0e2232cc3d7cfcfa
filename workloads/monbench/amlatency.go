//go:build mpi

package monbench

import (
	"io"
	"slices"
	"strconv"

	"gomon/workloads/internal/microbench"
	"gomon/workloads/mpi"
)

var amlatencyCommand = command{
	name:    "amlatency",
	summary: "empty requests to rank 0, and its replies",
	help: `On any number of ranks: every other rank sends empty requests to rank 0, one at
a time, and waits for each reply, as in an active-message layer. A single rank
asks itself. Prints the rate of each worker, and of all together.

Example:
  mpirun -n 4 monbench amlatency --blocking`,
	ranks:  anyRanks,
	define: defineAmlatency,
	checks: []string{"--iterations 20", "--iterations 10 --blocking"},
}

func defineAmlatency(o *options) job {
	var requests microbench.Requests
	o.iterations(&requests.Iterations, effort{100000, 10000}, "requests from each worker")
	o.BoolVar(&requests.Blocking, "blocking", false, "wait in MPI_Wait instead of polling MPI_Test")
	format := o.format()
	return func(world mpi.World, stdout io.Writer) error {
		return format.write(stdout, requestRates(requests.Run(world)))
	}
}

func requestRates(t microbench.Timing) results {
	r := newResults("worker", "requests", "total_us", "requests_per_s", "request_us")
	add := func(worker string, requests int, seconds float64) {
		r.add(worker, requests, microsEach(seconds, 1), figureOf(float64(requests)/seconds), microsEach(seconds, requests))
	}
	first := microbench.FirstWorker(len(t.Seconds))
	workers := t.Seconds[first:]
	for i, seconds := range workers {
		add(strconv.Itoa(first+i), t.Iterations, seconds)
	}
	add("all", t.Iterations*len(workers), slices.Max(workers))
	return r
}
