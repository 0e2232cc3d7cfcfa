/* rounds COUNT [stay]: each rank sends 8 bytes to the next, so many times. With "stay" they
 * then make the file "ready", and wait for the file "go-on". */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int rank, size;
    double out = 0, in;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int left = atoi(argv[1]); left > 0; left--, usleep(500))
        MPI_Sendrecv(&out, 1, MPI_DOUBLE, (rank + 1) % size, 0, &in, 1, MPI_DOUBLE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    PMPI_Barrier(MPI_COMM_WORLD);
    if (argc > 2) {
        fclose(fopen("ready", "w"));
        while (access("go-on", F_OK))
            usleep(10000);
    }
    return MPI_Finalize();
}
