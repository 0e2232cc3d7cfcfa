/* A module that does some work while a real MPI is running. Its one message shows that a monitor was counting. */
#include <mpi.h>
#include <stddef.h>

int with_mpi(void (*work)(void)) {
    MPI_Init(NULL, NULL);
    MPI_Sendrecv_replace(&(int){0}, 1, MPI_INT, 0, 0, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    work();
    return MPI_Finalize();
}
