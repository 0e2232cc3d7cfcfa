// Package stats describes a sample of timings.
//
// [Sort] turns measurements into a [Sample], whose methods give percentiles, the
// mean and the standard deviation. Noise only ever adds time, so the minimum and
// the median usually say more about a benchmark than the mean does.
package stats
