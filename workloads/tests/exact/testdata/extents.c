/* Rank 0 sends each other rank a datatype whose extent is not its size. */
#include "known.h"

static void run(void) {
    MPI_Datatype column, empty, padded;
    MPI_Type_vector(3, 2, 100, MPI_DOUBLE, &column);
    MPI_Type_contiguous(0, MPI_INT, &empty);
    MPI_Type_create_resized(empty, 0, 64, &padded);
    MPI_Type_commit(&column);
    MPI_Type_commit(&padded);
    pass(2, column, 0, 1, MPI_COMM_WORLD);
    pass(5, MPI_DOUBLE_INT, 0, 2, MPI_COMM_WORLD);
    pass(9, padded, 0, 3, MPI_COMM_WORLD);
    MPI_Type_free(&column);
    MPI_Type_free(&empty);
    MPI_Type_free(&padded);
}
