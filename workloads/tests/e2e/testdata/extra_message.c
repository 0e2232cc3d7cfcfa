/* A PMPI tool that makes rank 0 send one empty message to rank 1 at the end. */
#include <mpi.h>
#include <stddef.h>

int MPI_Finalize(void) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Sendrecv(NULL, 0, MPI_BYTE, rank == 0 ? 1 : MPI_PROC_NULL, 0, NULL, 0, MPI_BYTE,
                 rank == 1 ? 0 : MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return PMPI_Finalize();
}
