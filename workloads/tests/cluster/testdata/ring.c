/* Rank r sends 10 messages of 100(r+1) bytes to the next, and all reduce 8 bytes. Then, by the argument:
 * abort: rank 0 aborts.  env: each rank prints its LD_PRELOAD.
 * wait: the file "ready" appears, rank 0 goes on sending to itself, and the others do nothing. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    static char out[1000], in[1000];
    const char *then = argc > 1 ? argv[1] : "";
    int rank, size;
    double sum = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < 10; i++)
        MPI_Sendrecv(out, 100 * (rank + 1), MPI_CHAR, (rank + 1) % size, 0, in, sizeof in, MPI_CHAR, MPI_ANY_SOURCE, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    PMPI_Barrier(MPI_COMM_WORLD);

    if (!strcmp(then, "env"))
        printf("rank %d has %s\n", rank, getenv("LD_PRELOAD"));
    if (!strcmp(then, "abort") && rank == 0)
        _exit((MPI_Abort(MPI_COMM_WORLD, 5), 5)); /* in MPICH 5 it may return */
    if (!strcmp(then, "wait") && rank == 0)
        fclose(fopen("ready", "w"));
    for (; !strcmp(then, "wait") || !strcmp(then, "abort"); usleep(1000))
        if (rank == 0)
            MPI_Sendrecv(out, 64, MPI_CHAR, 0, 1, in, 64, MPI_CHAR, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
