/* What the known-answer programs share. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#include "share_cores.h"

static int rank;
static char out[1 << 17] __attribute__((unused)), in[1 << 17] __attribute__((unused));

static void run(void);

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    share_cores(true);
    run();
    share_cores(false);
    return MPI_Finalize();
}

/* One message between two ranks of a communicator. */
static inline void pass(int count, MPI_Datatype type, int from, int to, MPI_Comm comm) {
    int self;
    MPI_Comm_rank(comm, &self);
    if (self == from)
        MPI_Send(out, count, type, to, 0, comm);
    if (self == to)
        MPI_Recv(in, count, type, from, 0, comm, MPI_STATUS_IGNORE);
}

/* One put between two ranks of a window, on which this rank is self. */
static inline void put(int bytes, int self, int from, int to, MPI_Win window) {
    MPI_Win_fence(0, window);
    if (self == from)
        MPI_Put(out, bytes, MPI_BYTE, to, 0, bytes, MPI_BYTE, window);
    MPI_Win_fence(0, window);
}

static inline MPI_Win window_on(MPI_Comm comm) {
    MPI_Win window;
    void *base;
    MPI_Win_allocate(1024, 1, MPI_INFO_NULL, comm, &base, &window);
    return window;
}
