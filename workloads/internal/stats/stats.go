// Package stats describes a sample of timings. Noise only ever adds time, so the
// minimum and the median usually say more about a benchmark than the mean does.
package stats

import (
	"math"
	"slices"
)

// Sample is one or more values, in rising order.
type Sample []float64

// Sort orders values in place, and returns them as a sample.
func Sort(values []float64) Sample {
	slices.Sort(values)
	return values
}

// Percentile returns the minimum for 0 and the maximum for 100. Between two
// values it interpolates, as R and NumPy do by default.
func (s Sample) Percentile(percent float64) float64 {
	whole, fraction := math.Modf(percent / 100 * float64(len(s)-1))
	below := int(whole)
	above := min(below+1, len(s)-1)
	return s[below] + fraction*(s[above]-s[below])
}

// Mean returns the arithmetic mean.
func (s Sample) Mean() float64 {
	var sum float64
	for _, value := range s {
		sum += value
	}
	return sum / float64(len(s))
}

// Deviation returns the sample standard deviation, or 0 for a single value.
func (s Sample) Deviation() float64 {
	mean := s.Mean()
	var squares float64
	for _, value := range s {
		squares += (value - mean) * (value - mean)
	}
	return math.Sqrt(squares / float64(max(1, len(s)-1)))
}
