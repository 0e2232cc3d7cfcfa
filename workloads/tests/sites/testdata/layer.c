// Rank 0 waits in one wrapper for two callers, and prints the line and seconds of each.
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static int rank;

static __attribute__((noinline)) void synchronise(int pause, int line) {
	if (rank == 1)
		usleep(pause);
	double start = MPI_Wtime();
	MPI_Barrier(MPI_COMM_WORLD);
	if (rank == 0)
		printf("%d %f\n", line, MPI_Wtime() - start);
}

static __attribute__((noinline)) void solve(void) { synchronise(150000, __LINE__); }

static __attribute__((noinline)) void check(void) { synchronise(50000, __LINE__); }

int main(int argc, char **argv) {
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int i = 0; i < 4; i++) {
		solve();
		check();
	}
	MPI_Finalize();
	return 0;
}
