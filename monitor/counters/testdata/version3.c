/* The program behind the fixture: rank 0 of 3 left it, under Open MPI 4.1, with GOMON_SPOOL=/mnt/spool and no keeper. */
#include <mpi.h>
#include <signal.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int rank, data[2] = {0};
    MPI_Request requests[2];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank > 0) {
        usleep(100000 * rank);
        MPI_Send(data, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        pause();
    }
    for (int i = 0; i < 2; i++)
        MPI_Irecv(data + i, 1, MPI_INT, 1 + i, 0, MPI_COMM_WORLD, requests + i);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    return raise(SIGKILL);
}
