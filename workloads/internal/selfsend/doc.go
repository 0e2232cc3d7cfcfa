//go:build mpi

// Package selfsend times a message from a rank to itself. With no network and no
// second process in the way, the figure repeats to a few nanoseconds, which is
// fine enough to show what a monitor adds.
//
// Call [Run] once MPI has started, in one job with the monitor and in one
// without. The difference is the monitor's cost for each message.
//
//	nanoseconds := selfsend.Run(selfsend.Options{Bytes: 8, Messages: 10_000, Trials: 100})
//
// The package needs the build tag "mpi".
package selfsend
