/* Ranks in a ring exchange with both neighbours in one MPI_Waitall. With "steady" rank 1 is late in
 * every step, and with "rotating" each rank in turn. "many" is steady, with 100 requests in each call. */
#include "program.h"

static void run(const char *how) {
    enum { STEPS = 30, LATE_MS = 20, MOST = 100 };
    int size, count = strcmp(how, "many") ? 4 : MOST;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0; step < STEPS; step++) {
        MPI_Request requests[MOST];
        if (rank == (strcmp(how, "rotating") ? 1 : step % size))
            nap(LATE_MS);
        for (int i = 0; i < count; i += 2) {
            int peer = (rank + (i % 4 ? 1 : size - 1)) % size;
            MPI_Irecv(NULL, 0, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[i]);
            MPI_Isend(NULL, 0, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests[i + 1]);
        }
        MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    }
}
