//go:build mpi

package monbench

import (
	"io"

	"gomon/workloads/mpi"
)

// workloads is the table of what monbench can run, and so of what it checks.
var workloads = []command{
	tokenringCommand,
	selfsendCommand,
	pingpongCommand,
	barrierCommand,
	floodCommand,
	queueCommand,
	exchangeCommand,
	amlatencyCommand,
	netpipeCommand,
}

// command is a row of the table.
type command struct {
	name, summary string
	help          string // what it does, and examples
	ranks         rankRule
	// ranksFor takes the place of ranks where the options have a say.
	ranksFor func(o *options) rankRule
	// define declares the options, and returns the job that uses their values.
	define func(o *options) job
	// checks are the options of each run that monbench check makes. Keep them
	// to a few hundred round trips: ranks that share a core are slow.
	checks []string
}

func (c command) rule(o *options) rankRule {
	if c.ranksFor != nil {
		return c.ranksFor(o)
	}
	return c.ranks
}

// job runs on every rank of world, once MPI is up. Only rank 0's stdout is
// shown. It must talk over world.Comm: monbench check gives a workload that
// cannot use all ranks a world of the first few. It lists its traffic in world.Expected.
type job func(world mpi.World, stdout io.Writer) error

// rankRule says on how many ranks a command runs.
type rankRule struct {
	allows  func(ranks int) bool
	words   string // completes "it needs ..."
	example int
}

// most returns the largest allowed number up to limit, or 0 if there is none.
func (r rankRule) most(limit int) int {
	for limit > 0 && !r.allows(limit) {
		limit--
	}
	return limit
}

var (
	anyRanks       = rankRule{func(int) bool { return true }, "1 or more ranks", 4}
	pairedRanks    = rankRule{func(n int) bool { return n == 1 || n%2 == 0 }, "1 rank or an even number", 2}
	oneRank        = rankRule{func(n int) bool { return n == 1 }, "1 rank", 1}
	twoOrMoreRanks = rankRule{func(n int) bool { return n >= 2 }, "2 or more ranks", 4}
)
