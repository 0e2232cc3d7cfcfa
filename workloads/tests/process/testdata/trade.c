/* In a world of 1 or 2, each rank sends 4 bytes to the next and then 8 to all, twice over.
 * Memory ends with the array of datatypes, so reading it for a larger world is fatal. */
#include <mpi.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

int main(void) {
    int rank, size, wrong = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    size_t page = getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (size > 2 || pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE))
        return 1;
    MPI_Datatype *types = (MPI_Datatype *)(pages + page) - size;
    types[0] = types[size - 1] = MPI_DOUBLE;

    for (int round = 0; round < 2; round++) {
        int token = rank, other = size - 1 - rank, counts[] = {1, 1}, places[] = {0, sizeof(double)};
        double out[] = {rank, rank}, in[] = {-1, -1};
        MPI_Sendrecv_replace(&token, 1, MPI_INT, other, 0, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Alltoallw(out, counts, places, types, in, counts, places, types, MPI_COMM_WORLD);
        wrong |= token != other || in[other] != other;
    }
    return MPI_Finalize() || wrong;
}
