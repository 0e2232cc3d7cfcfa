/* Sends on communicators that come from calls whose result gomon does not note. Each may get the
 * handle of one that was just freed, whose ranks ran the other way. */
#include <mpi.h>
#include <stddef.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

int main(void) {
    int rank;
    char buffer[8] = "";
    MPI_Comm reversed, comm;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Comm_free(&reversed);
#ifdef OPEN_MPI
    MPIX_Comm_shrink(MPI_COMM_WORLD, &comm);
#else
    MPIX_Stream_comm_create(MPI_COMM_WORLD, MPIX_STREAM_NULL, &comm);
#endif
    MPI_Sendrecv_replace(buffer, 8, MPI_BYTE, !rank, 0, !rank, 0, comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    return MPI_Finalize();
}
