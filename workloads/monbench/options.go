//go:build mpi

package monbench

import (
	"fmt"
	"strconv"

	"github.com/spf13/pflag"
)

// boundedInt is an option that refuses a value outside its range.
type boundedInt struct {
	value     *int
	low, high int
}

func intOption(flags *pflag.FlagSet, value *int, name string, low, high int, usage string) {
	flags.Var(boundedInt{value, low, high}, name, usage)
}

func (b boundedInt) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < b.low || n > b.high {
		return fmt.Errorf("want a whole number from %d to %d", b.low, b.high)
	}
	*b.value = n
	return nil
}

func (b boundedInt) String() string { return strconv.Itoa(*b.value) }

func (boundedInt) Type() string { return "N" }
