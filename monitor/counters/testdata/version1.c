/* The program behind the fixtures: rank 1 of 3 left them, under Open MPI 4.1. */
#include <mpi.h>
#include <sys/resource.h>

int main(int argc, char **argv) {
    static int out[100], in[100];
    int rank;
    MPI_Comm pair;
    MPI_Win window;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, -rank, &pair);
    MPI_Comm_set_name(pair, "pair");
    MPI_Win_create(out, sizeof out, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    for (int i = 0; i < 5; i++)
        MPI_Sendrecv(out, 10, MPI_INT, (rank + 1) % 3, 0, in, 10, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    /* Too little for Go, so the phase is kept as a snapshot. */
    setrlimit(RLIMIT_AS, &(struct rlimit){4L << 30, 4L << 30});
    MPI_Pcontrol(2);

    MPI_Allreduce(out, in, 2, MPI_INT, MPI_SUM, pair);
    MPI_Scan(out, in, 3, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Win_fence(0, window);
    MPI_Get(in, 7, MPI_INT, 0, 0, 7, MPI_INT, window);
    MPI_Win_fence(0, window);
    PMPI_Barrier(MPI_COMM_WORLD);
    return MPI_Abort(MPI_COMM_WORLD, 1);
}
