/* Three ranks pass garbage in every argument that the standard ignores. */
#include "known.h"

static void run(void) {
    void *volatile wild = (void *)0x5a8;
    MPI_Datatype wild_type = (MPI_Datatype)0x5a8;
    int counts[] = {1, 2, 3}, ones[] = {1, 1, 1}, places[] = {0, 8, 16};

    if (rank == 1)
        MPI_Gather(MPI_IN_PLACE, 999, MPI_DATATYPE_NULL, in, 2, MPI_INT, 1, MPI_COMM_WORLD);
    else
        MPI_Gather(out, 2, MPI_INT, wild, 999, wild_type, 1, MPI_COMM_WORLD);
    if (rank == 0)
        MPI_Scatterv(out, counts, places, MPI_DOUBLE, MPI_IN_PLACE, 999, wild_type, 0, MPI_COMM_WORLD);
    else
        MPI_Scatterv(wild, wild, NULL, MPI_DATATYPE_NULL, in, counts[rank], MPI_DOUBLE, 0, MPI_COMM_WORLD);
    MPI_Allgather(MPI_IN_PLACE, 999, wild_type, in, 5, MPI_SHORT, MPI_COMM_WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, counts, places, MPI_CHAR, MPI_COMM_WORLD);
    MPI_Alltoallw(MPI_IN_PLACE, wild, wild, wild, in, ones, places, (MPI_Datatype[]){MPI_INT, MPI_INT, MPI_INT}, MPI_COMM_WORLD);
}
