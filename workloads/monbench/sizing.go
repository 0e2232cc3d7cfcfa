//go:build mpi

package monbench

import (
	"fmt"

	"gomon/workloads/internal/microbench"
)

const (
	largestMessage = 1 << 30
	largestBuffer  = 1 << 32
	mostIterations = 1e9
)

// effort is how much a workload does by default, and how much with --quick.
type effort struct{ full, quick int }

// sweepBudget keeps a step to a fraction of a second on shared memory.
var sweepBudget = effort{1 << 30, 64 << 20}

func (o *options) quickOption() { o.BoolVar(&o.quick, "quick", false, "finish in about a second") }

// preset gives a value its effort, unless the option of that name is given.
func (o *options) preset(value *int, name string, e effort) {
	o.afterParse(func() error {
		switch {
		case o.Changed(name):
		case o.quick:
			*value = e.quick
		default:
			*value = e.full
		}
		return nil
	})
}

// count declares an option that --quick lowers unless it is given.
func (o *options) count(value *int, name string, low, high int, e effort, usage string) {
	*value = e.full
	o.number(value, name, low, high, fmt.Sprintf("%s; %d with --quick", usage, e.quick))
	o.preset(value, name, e)
}

// iterations declares --quick and --iterations.
func (o *options) iterations(value *int, e effort, usage string) {
	o.quickOption()
	o.count(value, "iterations", 1, mostIterations, e, usage)
}

// sizes declares the range of a sweep. Unless --iterations is given, a step moves
// no more than about budget bytes.
func (o *options) sizes(sweep *microbench.Sweep, budget effort) {
	sweep.MinBytes, sweep.MaxBytes = 1, 4<<20
	o.number(&sweep.MinBytes, "min-bytes", 0, largestMessage, "first size of a message")
	o.number(&sweep.MaxBytes, "max-bytes", 0, largestMessage, "the size doubles up to this")
	o.preset(&sweep.Budget, "iterations", budget)
	o.afterParse(func() error {
		if !o.Changed("max-bytes") {
			sweep.MaxBytes = max(sweep.MaxBytes, sweep.MinBytes)
		}
		if sweep.MinBytes > sweep.MaxBytes {
			return fmt.Errorf("--min-bytes is %d, but --max-bytes is only %d", sweep.MinBytes, sweep.MaxBytes)
		}
		return nil
	})
}

func validateBuffer(bytes int, cause string) error {
	if bytes > largestBuffer {
		return usagef("%s needs a buffer of %d bytes, and the limit is %d; lower --max-bytes", cause, bytes, largestBuffer)
	}
	return nil
}
