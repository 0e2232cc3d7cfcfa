/* Until it is ended: each rank sends 100 bytes to the next, rank 0 prints the time, and all sleep.
 * They poll, since a blocking call would spin on a core that other tests need. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv) {
    static char out[100], in[100];
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (;; usleep(500000)) {
        MPI_Request requests[3];
        MPI_Status statuses[3];
        MPI_Irecv(in, sizeof in, MPI_CHAR, (rank + size - 1) % size, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(out, sizeof out, MPI_CHAR, (rank + 1) % size, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Ibarrier(MPI_COMM_WORLD, &requests[2]);
        for (int done = 0; !done; usleep(10000))
            MPI_Testall(3, requests, &done, statuses);
        if (rank == 0)
            dprintf(1, "round %ld\n", (long)time(NULL));
    }
}
