/* Three ranks free handles of the kind in $KIND and get them back with another
 * meaning. A rank says so if it did get the same handle twice running. */
#include <stdint.h>
#include <string.h>

#include "known.h"

enum { ROUNDS = 10 };

static uintptr_t previous;
static int reuses;

static void note(uintptr_t handle) {
    reuses += handle == previous;
    previous = handle;
}

static void datatype(int round) {
    MPI_Datatype type;
    if (round % 2) {
        MPI_Type_dup(MPI_SHORT, &type); /* never committed by a call */
    } else {
        MPI_Type_contiguous(25, MPI_INT, &type);
        MPI_Type_commit(&type);
    }
    note((uintptr_t)type);
    pass(1, type, 0, 1, MPI_COMM_WORLD);
    MPI_Type_free(&type);
}

/* Its rank 1 is world rank 1 and 2 in turn. */
static MPI_Comm alternating(int round) {
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, 0, round % 2 && rank ? 3 - rank : rank, &comm);
    return comm;
}

static void communicator(int round) {
    MPI_Comm comm = alternating(round);
    note((uintptr_t)comm);
    pass(1 + round % 2, MPI_INT, 0, 1, comm);
    MPI_Comm_free(&comm);
}

/* The members stay the same, and the ring gains and loses its closing link. */
static void topology(int round) {
    MPI_Comm ring;
    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){3}, (int[]){round % 2}, false, &ring);
    note((uintptr_t)ring);
    MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, ring);
    MPI_Comm_free(&ring);
}

static void window(int round) {
    MPI_Comm comm = alternating(round);
    MPI_Win window = window_on(comm);
    note((uintptr_t)window);
    put(1 + round % 2, rank, 0, 1, window);
    MPI_Win_free(&window);
    MPI_Comm_free(&comm);
}

/* Ranks 0 and 1 swap roles, so a send's handle may come back as a receive's. */
static void request(int round) {
    MPI_Request request;
    if (rank == 2)
        return;
    if (rank == round / 2 % 2)
        MPI_Send_init(out, 1 + round, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, &request);
    else
        MPI_Recv_init(in, 1 + round, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, &request);
    note((uintptr_t)request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}

static void run(void) {
    static const struct {
        const char *name;
        void (*play)(int round);
    } kinds[] = {{"datatype", datatype}, {"communicator", communicator}, {"topology", topology}, {"window", window}, {"request", request}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        for (int round = 0; round < ROUNDS && !strcmp(kinds[i].name, getenv("KIND")); round++)
            kinds[i].play(round);
    if (reuses)
        puts("reused");
}
