/* A ring of one message of 4 bytes. With an argument, rank 1 then reads past a block on the heap. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef OWN_DEFAULTS
const char *__asan_default_options(void) { return "detect_leaks=0"; }
#endif

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int *token = calloc(1, sizeof *token);
    MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % size, 0, token, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Finalize();
    if (rank == 1)
        printf("%d\n", token[argc - 1]);
    free(token);
    return 0;
}
