/* The program of tutorial.md. Each step updates a triangular matrix, whose rows
 * are shared out among the ranks, and then adds up their results. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

enum { ROWS = 1000, STEPS = 10 };

static int owner(int row, int ranks) { return row * ranks / ROWS; }

/* Takes a microsecond for each cell. It sleeps where a real program would
 * compute, so that the times are the same however few cores there are. */
static long update(int rank, int ranks) {
    long cells = 0;
    for (int row = 0; row < ROWS; row++)
        if (owner(row, ranks) == rank)
            cells += row + 1;
    nanosleep(&(struct timespec){.tv_nsec = cells * 1000}, NULL);
    return cells;
}

int main(int argc, char **argv) {
    int rank, ranks;
    long total = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int step = 0; step < STEPS; step++) {
        long cells = update(rank, ranks);
        MPI_Allreduce(&cells, &total, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%ld cells in each step\n", total);
    MPI_Finalize();
    return 0;
}
