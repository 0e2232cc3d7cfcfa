/* Calls that differ in one argument each, made over and over with no handle freed in
 * between. There are more of them than gomon remembers, and their sizes lie on both
 * sides of each power of two. Communicator c is the world, reversed if c is odd. */
#include "known.h"

enum { COMMS = 4, TYPES = 4, COUNTS = 40, ROUNDS = 3 };
static const int type_sizes[TYPES] = {0, 1, 3, 20};

static void call_each(MPI_Comm comm, MPI_Win window, int count, MPI_Datatype type) {
    int self;
    MPI_Request request;
    MPI_Comm_rank(comm, &self);
    for (int step = 0; step < 2; step++) {
        int peer = self ^ step;
        MPI_Isend(out, count, type, peer, 0, comm, &request);
        MPI_Recv(in, count, type, peer, 0, comm, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Sendrecv(out, count, type, peer, 0, in, count, type, peer, 0, comm, MPI_STATUS_IGNORE);
    }
    MPI_Send(out, count, type, MPI_PROC_NULL, 0, comm);
    MPI_Put(out, count, type, 1 - self, 0, count, type, window);
    MPI_Win_fence(0, window);
    MPI_Bcast(in, count, type, 0, comm);
    MPI_Ibcast(in, count, type, 1, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void run(void) {
    MPI_Comm comms[COMMS];
    MPI_Win windows[COMMS];
    MPI_Datatype types[TYPES];
    for (int c = 0; c < COMMS; c++) {
        MPI_Comm_split(MPI_COMM_WORLD, 0, c % 2 ? -rank : rank, &comms[c]);
        windows[c] = window_on(comms[c]);
        MPI_Win_fence(0, windows[c]);
    }
    for (int t = 0; t < TYPES; t++) {
        MPI_Type_contiguous(type_sizes[t], MPI_BYTE, &types[t]);
        MPI_Type_commit(&types[t]);
    }
    for (int round = 0; round < ROUNDS; round++)
        for (int count = 0; count < COUNTS; count++)
            for (int t = 0; t < TYPES; t++)
                for (int c = 0; c < COMMS; c++)
                    call_each(comms[c], windows[c], round % 2 ? COUNTS - 1 - count : count, types[t]);
    for (int c = 0; c < COMMS; c++)
        MPI_Win_free(&windows[c]);
    for (int t = 0; t < TYPES; t++)
        MPI_Type_free(&types[t]);
}
