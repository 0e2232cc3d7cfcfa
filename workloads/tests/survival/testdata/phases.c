/* phases N BYTES: in each of N phases, every rank sends BYTES to the next. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    static char out[100], in[100];
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int phase = 0; phase < atoi(argv[1]); phase++) {
        if (phase)
            MPI_Pcontrol(2);
        MPI_Sendrecv(out, atoi(argv[2]), MPI_BYTE, (rank + 1) % size, 0, in, sizeof in, MPI_BYTE, (rank + size - 1) % size, 0,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    return MPI_Finalize();
}
