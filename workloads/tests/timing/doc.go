// Package timing tests the times, waits and calls that gomon attributes to call sites,
// against each program's own clock and its own count.
package timing
