//go:build mpi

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

// A return to Go between trials would wake its runtime, to interrupt the next.
static double best_trial(void *out, void *in, int bytes, int messages, int trials)
{
	double best = 0;
	for (int i = 0; i < trials; i++) {
		double seconds = time_messages(out, in, bytes, messages);
		if (i == 0 || seconds < best)
			best = seconds;
	}
	return best;
}
*/
import "C"

import "gomon/workloads/mpi"

// Options size the measurement. Each must fit a C int.
type Options struct{ Bytes, Messages, Trials int }

// Run returns the nanoseconds per message of the fastest trial. Noise only ever
// adds time, so the fastest of many short trials is the least disturbed.
func Run(options Options) float64 {
	best := C.best_trial(mpi.Buffer(options.Bytes), mpi.Buffer(options.Bytes),
		C.int(options.Bytes), C.int(options.Messages), C.int(options.Trials))
	return float64(best) * 1e9 / float64(options.Messages)
}
