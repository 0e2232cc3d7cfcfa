/* The program behind the fixtures: rank 1 of 3 left them, under Open MPI 4.1 and with GOMON_KEEPER=0. */
#include <mpi.h>
#include <unistd.h>

static int data[10];

static __attribute__((noinline)) void receive(int source, MPI_Comm comm) {
    MPI_Recv(data, 10, MPI_INT, source, 0, comm, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    int rank;
    MPI_Comm pair;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, -rank, &pair);
    if (rank == 2) {
        usleep(200000);
        MPI_Send(data, 10, MPI_INT, 1, 0, pair);
    }
    if (rank == 1)
        receive(MPI_ANY_SOURCE, pair);
    MPI_Pcontrol(2);

    for (int i = 0; i < 3; i++)
        MPI_Allreduce(MPI_IN_PLACE, data, 2, MPI_INT, MPI_SUM, pair);
    alarm(1);
    return MPI_Probe(0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}
