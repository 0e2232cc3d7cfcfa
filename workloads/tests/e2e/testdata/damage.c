// Preloaded, it flips one bit in the third message of 64 bytes that rank 1 receives,
// and leaves out the last byte of every get of that size.
#include <mpi.h>

int MPI_Recv(void *buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm, MPI_Status *status)
{
	static int seen;
	int rank, result = PMPI_Recv(buffer, count, type, source, tag, comm, status);
	PMPI_Comm_rank(comm, &rank);
	if (rank == 1 && count == 64 && ++seen == 3)
		((char *)buffer)[40] ^= 4;
	return result;
}

int MPI_Get(void *buffer, int count, MPI_Datatype type, int target, MPI_Aint at, int target_count,
	    MPI_Datatype target_type, MPI_Win window)
{
	int lost = count == 64;
	return PMPI_Get(buffer, count - lost, type, target, at, target_count - lost, target_type, window);
}
