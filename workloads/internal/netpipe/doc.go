// Package netpipe measures the signature curve of the link between two ranks:
// the time of a message against its size, over NetPIPE's sizes and in its modes.
//
// Start from [Defaults], change the [Options], and check them with
// [Options.Validate]. A run on both ranks gives a [Point] for each of
// [Options.Sizes]. [Options.FileLine] writes a point as NetPIPE does, and
// [Options.Traffic] says what a monitor must have counted.
//
// Only the files with the build tag "mpi" need an MPI. The sizes, the statistics
// and the traffic that a run must cause do not.
package netpipe
