//go:build mpi

package monbench

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/pflag"
)

// options are the flags of a command.
type options struct {
	*pflag.FlagSet
	quick bool
	// resolvers complete the values once all flags are parsed, and refuse a bad mix.
	resolvers []func() error
}

func newOptions() *options {
	flags := pflag.NewFlagSet("monbench", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	return &options{FlagSet: flags}
}

func (o *options) afterParse(resolver func() error) { o.resolvers = append(o.resolvers, resolver) }

// resolve runs the resolvers in the order of their declaration, until one refuses.
func (o *options) resolve() error {
	for _, resolver := range o.resolvers {
		if err := resolver(); err != nil {
			return usagef("%w", err)
		}
	}
	return nil
}

// help blanks the hint that pflag puts on every switch.
func (o *options) help() string {
	const hint = "[=true|false]"
	return strings.ReplaceAll(o.FlagUsages(), hint, strings.Repeat(" ", len(hint)))
}

func (o *options) number(value *int, name string, low, high int, usage string) {
	o.Var(boundedInt{value, low, high}, name, usage)
}

// boundedInt is an option that refuses a value outside its range.
type boundedInt struct {
	value     *int
	low, high int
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
