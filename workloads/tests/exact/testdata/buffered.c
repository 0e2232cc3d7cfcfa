/* Rank 0 starts a buffered persistent send six times before rank 1 receives any.
 * Open MPI then swaps the request for a new one, and the program says so. */
#include "known.h"

enum { STARTS = 6, BYTES = 100000 };

static void run(void) {
    if (rank == 1) {
        pass(0, MPI_BYTE, 0, 1, MPI_COMM_WORLD);
        for (int i = 0; i < STARTS; i++)
            MPI_Recv(in, BYTES, MPI_BYTE, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        return;
    }
    static char room[STARTS * (BYTES + MPI_BSEND_OVERHEAD) + 4096];
    MPI_Buffer_attach(room, sizeof room);
    MPI_Request request;
    MPI_Bsend_init(out, BYTES, MPI_BYTE, 1, 1, MPI_COMM_WORLD, &request);
    for (int i = 0; i < STARTS; i++) {
        MPI_Request before = request;
        i % 2 ? MPI_Start(&request) : MPI_Startall(1, &request);
        if (request != before)
            puts(i % 2 ? "MPI_Start swapped" : "MPI_Startall swapped");
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    pass(0, MPI_BYTE, 0, 1, MPI_COMM_WORLD);
    MPI_Request_free(&request);
    MPI_Buffer_detach(&(void *){0}, &(int){0});
}
