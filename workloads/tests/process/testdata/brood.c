/* Spawns two worlds of two ranks. Each passes a barrier of its own. */
#include <mpi.h>

int main(int argc, char **argv) {
    MPI_Comm other;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&other);
    if (other != MPI_COMM_NULL) {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Comm_disconnect(&other);
        return MPI_Finalize();
    }
    for (int i = 0; i < 2; i++) {
        MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other, MPI_ERRCODES_IGNORE);
        MPI_Comm_disconnect(&other);
    }
    return MPI_Finalize();
}
