//go:build mpi

package monbench

import (
	"io"

	"github.com/spf13/pflag"

	"gomon/workloads/mpi"
	"gomon/workloads/traffic"
)

// workloads is the table of what monbench can run, and so of what it checks.
var workloads = []command{
	tokenringCommand,
	netpipeCommand,
	selfsendCommand,
}

// command is a row of the table.
type command struct {
	name, summary string
	help          string // what it does, and examples
	ranks         rankRule
	// define declares the options, and returns the workload that uses their values.
	define func(flags *pflag.FlagSet) workload
	// checks are the options of each run that monbench check makes. Keep them
	// to a few hundred round trips: ranks that share a core are slow.
	checks []string
}

// workload is a command with its options.
type workload struct {
	run job
	// traffic adds to a plan every send, one-sided operation and collective of
	// run, on the communicator of these members. Each member calls it after run,
	// and only that member's part of the plan is compared.
	traffic func(plan traffic.Plan, members []int)
}

// job runs on every rank of world, once MPI is up. Only rank 0's stdout is
// shown. It must talk over world.Comm: monbench check gives a workload that
// cannot use all ranks a world of the first few.
type job func(world mpi.World, stdout io.Writer) error

// rankRule says on how many ranks a command runs.
type rankRule struct {
	allows  func(ranks int) bool
	words   string // completes "it needs ..."
	example int
}

var (
	oneRank        = rankRule{func(n int) bool { return n == 1 }, "1 rank", 1}
	twoOrMoreRanks = rankRule{func(n int) bool { return n >= 2 }, "2 or more ranks", 4}
)
