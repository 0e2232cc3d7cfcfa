#include <mpi.h>

void library_sum(void) {
	double sum = 1;
	for (int i = 0; i < 7; i++)
		MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); // site: MPI_Allreduce library_sum 7 56
}
