/* Ranks do the same work, 10 µs a step, and exchange a word. With an argument, rank 1 then keeps the others waiting for 1 s. */
#include <mpi.h>
#include <stdio.h>

static void work(double seconds) {
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;)
        continue;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    int rank, size, word = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    double start = MPI_Wtime(), in_mpi = 0;
    for (int step = 0; step < 200000; step++) {
        work(10e-6);
        in_mpi -= MPI_Wtime();
        MPI_Sendrecv(&step, 1, MPI_INT, (rank + 1) % size, 0, &word, 1, MPI_INT, (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        in_mpi += MPI_Wtime();
    }
    printf("rank %d: %.0f%% of the steps in MPI\n", rank, 100 * in_mpi / (MPI_Wtime() - start));
    if (argc > 1 && rank == 1)
        work(1);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}
