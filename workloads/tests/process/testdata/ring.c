/* Each rank sends 4 bytes to the next, on a duplicate of the world, and all meet at a barrier. */
#include <mpi.h>
#include <stddef.h>

int main(void) {
    int rank, size, token = 0;
    MPI_Comm comm;
    MPI_Request request;
    MPI_Init(NULL, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    MPI_Irecv(&token, 1, MPI_INT, (rank + size - 1) % size, 0, comm, &request);
    MPI_Send(&rank, 1, MPI_INT, (rank + 1) % size, 0, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
    return MPI_Finalize();
}
