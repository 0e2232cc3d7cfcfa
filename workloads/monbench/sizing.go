//go:build mpi

package monbench

import (
	"strconv"

	"github.com/spf13/pflag"

	"gomon/workloads/internal/microbench"
)

const (
	largestMessage = 1 << 30
	largestBuffer  = 1 << 32
	mostIterations = 1e9
)

// effort is how much a workload does by default, and how much with --quick.
type effort struct{ full, quick int }

// sizing holds the options that say how long a workload runs.
type sizing struct {
	flags *pflag.FlagSet
	quick *bool
}

func newSizing(flags *pflag.FlagSet) sizing {
	return sizing{flags, flags.Bool("quick", false, "finish in about a second")}
}

func (s sizing) pick(e effort) int {
	if *s.quick {
		return e.quick
	}
	return e.full
}

// count declares an option that --quick lowers unless it is given. The result
// may be called once the options are parsed.
func (s sizing) count(name string, low, high int, e effort, usage string) func() int {
	value := e.full
	intOption(s.flags, &value, name, low, high, usage+"; "+strconv.Itoa(e.quick)+" with --quick")
	return func() int {
		if s.flags.Changed(name) {
			return value
		}
		return s.pick(e)
	}
}

// sweep declares the range of sizes. Unless --iterations is given, a step moves
// no more than about budget bytes.
func (s sizing) sweep(iterations func() int, budget effort) func() microbench.Sweep {
	low, high := 1, 4<<20
	intOption(s.flags, &low, "min-bytes", 0, largestMessage, "first size of a message")
	intOption(s.flags, &high, "max-bytes", 0, largestMessage, "the size doubles up to this")
	return func() microbench.Sweep {
		sweep := microbench.Sweep{MinBytes: low, MaxBytes: high, Iterations: iterations()}
		if !s.flags.Changed("max-bytes") {
			sweep.MaxBytes = max(high, low)
		}
		if !s.flags.Changed("iterations") {
			sweep.Budget = s.pick(budget)
		}
		return sweep
	}
}

// sweepBudget keeps a step to a fraction of a second on shared memory.
var sweepBudget = effort{1 << 30, 64 << 20}

func (s sizing) iterations(e effort, usage string) func() int {
	return s.count("iterations", 1, mostIterations, e, usage)
}

func validateSweep(sweep microbench.Sweep) error {
	if sweep.MinBytes > sweep.MaxBytes {
		return usagef("--min-bytes is %d, but --max-bytes is only %d", sweep.MinBytes, sweep.MaxBytes)
	}
	return nil
}

func validateBuffer(bytes int, cause string) error {
	if bytes > largestBuffer {
		return usagef("%s needs a buffer of %d bytes, and the limit is %d; lower --max-bytes", cause, bytes, largestBuffer)
	}
	return nil
}
