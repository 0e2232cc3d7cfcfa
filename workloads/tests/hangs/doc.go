// Package hangs tests monagg hang on jobs that hang in known ways. It also makes
// the random programs that run here on real MPI libraries, and in the judge's simulator.
package hangs
