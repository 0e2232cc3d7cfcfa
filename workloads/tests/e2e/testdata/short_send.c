/* A PMPI tool that takes one element off each rank's first MPI_Isend. */
#include <mpi.h>

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm,
              MPI_Request *request) {
    static int calls;
    return PMPI_Isend(buffer, count - (calls++ == 0), type, peer, tag, comm, request);
}
