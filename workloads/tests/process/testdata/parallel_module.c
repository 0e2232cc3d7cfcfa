/* Starts MPI on its first step and ends it on its third. The first two send 4 bytes twice. */
#include <mpi.h>
#include <stddef.h>

int step(void) {
    static int steps;
    char in[4];
    if (++steps == 1)
        MPI_Init(NULL, NULL);
    for (int i = 0; i < 2 && steps < 3; i++) {
        MPI_Request request;
        MPI_Irecv(in, 4, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
        MPI_Send("real", 4, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return steps == 3 ? MPI_Finalize() : 0;
}
