/* A tool that passes on the one call that module.c communicates with. */
#include <mpi.h>

int MPI_Allreduce(const void *from, void *to, int count, MPI_Datatype type, MPI_Op operation, MPI_Comm comm) {
    return PMPI_Allreduce(from, to, count, type, operation, comm);
}
