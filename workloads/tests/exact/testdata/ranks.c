/* Four ranks talk over communicators whose ranks are not the world's. */
#include "known.h"

static void run(void) {
    MPI_Comm pair, reversed, side, bridge, line;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &pair); /* 2 0, and 3 1 */
    pass(1, MPI_INT, 0, 1, pair);

    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Win window = window_on(reversed);
    put(7, 3 - rank, 0, 2, window);
    MPI_Win_free(&window);
    MPI_Scan(out, in, 1, MPI_SHORT, MPI_SUM, pair);

    MPI_Comm_split(MPI_COMM_WORLD, rank == 1, -rank, &side); /* 1, and 3 2 0 */
    MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, rank == 1 ? 3 : 1, 0, &bridge);
    MPI_Bcast(in, 10, MPI_BYTE, rank == 1 ? MPI_ROOT : 0, bridge);
    MPI_Bcast(in, 20, MPI_BYTE, rank == 1 ? 2 : rank == 0 ? MPI_ROOT : MPI_PROC_NULL, bridge);

    /* A grid that leaves out world rank 0. MPICH 5 keeps that rank in its group. */
    MPI_Cart_create(reversed, 1, (int[]){3}, (int[]){false}, false, &line);
    if (line != MPI_COMM_NULL)
        MPI_Bcast(in, 100, MPI_BYTE, 0, line);
}
