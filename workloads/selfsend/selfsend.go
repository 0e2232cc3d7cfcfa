//go:build mpi

// Package selfsend times a message from a rank to itself. With no network and no
// second process in the way, the figure repeats to a few nanoseconds, which is
// fine enough to show what a monitor adds.
package selfsend

/*
#cgo CFLAGS: -O2
#include <mpi.h>

// The receive is posted first, since a send to self need not be buffered.
static double time_messages(char *out, char *in, int bytes, int messages)
{
	int self;
	MPI_Comm_rank(MPI_COMM_WORLD, &self);
	double start = MPI_Wtime();
	for (int i = 0; i < messages; i++) {
		MPI_Request receive;
		MPI_Irecv(in, bytes, MPI_BYTE, self, 0, MPI_COMM_WORLD, &receive);
		MPI_Send(out, bytes, MPI_BYTE, self, 0, MPI_COMM_WORLD);
		MPI_Wait(&receive, MPI_STATUS_IGNORE);
	}
	return MPI_Wtime() - start;
}
*/
import "C"

import "math"

// Options size the measurement. Each must fit a C int.
type Options struct{ Bytes, Messages, Trials int }

// Run returns the nanoseconds per message of the fastest trial. Noise only ever
// adds time, so the fastest of many short trials is the least disturbed.
func Run(options Options) float64 {
	out, in := make([]C.char, options.Bytes+1), make([]C.char, options.Bytes+1)
	best := math.Inf(1)
	for range options.Trials {
		best = min(best, float64(C.time_messages(&out[0], &in[0], C.int(options.Bytes), C.int(options.Messages))))
	}
	return best * 1e9 / float64(options.Messages)
}
