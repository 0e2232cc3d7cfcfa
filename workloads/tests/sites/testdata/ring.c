// A comment "site: FUNCTION CALLER CALLS BYTES" says what each of two ranks does on that line.
#include <mpi.h>

void library_sum(void);

static inline __attribute__((always_inline)) void inlined(int *data, int peer) {
	MPI_Sendrecv_replace(data, 2, MPI_INT, peer, 0, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // site: MPI_Sendrecv_replace inlined 1 8
}

static __attribute__((noinline)) void exchange(int peer, int rounds) {
	int out[5] = {0}, in[5];
	MPI_Request request;
	for (int i = 0; i < rounds; i++) {
		MPI_Isend(out, 5, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);        // site: MPI_Isend exchange 1000 20000
		MPI_Recv(in, 5, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // site: MPI_Recv exchange 1000 0
		MPI_Wait(&request, MPI_STATUS_IGNORE);                                // site: MPI_Wait exchange 1000 0
		// The same arguments again, from other lines.
		MPI_Isend(out, 5, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);        // site: MPI_Isend exchange 1000 20000
		MPI_Recv(in, 5, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // site: MPI_Recv exchange 1000 0
		MPI_Wait(&request, MPI_STATUS_IGNORE);                                // site: MPI_Wait exchange 1000 0
	}
}

int main(int argc, char **argv) {
	int rank, data[2] = {0};
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	exchange(1 - rank, 1000);
	inlined(data, 1 - rank);
	library_sum();
	MPI_Barrier(MPI_COMM_WORLD); // site: MPI_Barrier main 1 0
	MPI_Finalize();
	return 0;
}
