//go:build mpi

package monbench

import (
	"math"
	"strconv"
)

// figure is a measured number. It has three decimals and never an exponent.
type figure float64

func figureOf(value float64) figure { return figure(math.Round(value*1000) / 1000) }

func (f figure) String() string { return strconv.FormatFloat(float64(f), 'f', 3, 64) }

// microsEach returns the microseconds for each of so many things.
func microsEach(seconds float64, things int) figure { return figureOf(seconds * 1e6 / float64(things)) }

// megabytesPerSecond counts 1,000,000 bytes to the megabyte.
func megabytesPerSecond(seconds float64, bytes, messages int) figure {
	return figureOf(float64(bytes) * float64(messages) / seconds / 1e6)
}
