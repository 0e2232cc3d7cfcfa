/* Rank 0 of 3 receives from one place, by turns from member 1, from member 2 and from any. The second communicator
 * is likely to get the first one's handle, and has ranks 1 and 2 swapped. The last receive never ends. */
#include "program.h"

enum { ROUNDS = 1000, NEVER = 7 };

static __attribute__((noinline)) void receive(int source, int tag, MPI_Comm comm, int blocks) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (blocks)
        MPI_Recv(NULL, 0, MPI_INT, source, tag, comm, MPI_STATUS_IGNORE);
    else
        MPI_Irecv(NULL, 0, MPI_INT, source, tag, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void run(const char *how) {
    int blocks = !strcmp(how, "blocking"), member;
    for (int order = 1; order >= -1; order -= 2) {
        MPI_Comm comm;
        MPI_Comm_split(MPI_COMM_WORLD, 0, rank ? 3 + order * rank : 0, &comm);
        MPI_Comm_rank(comm, &member);
        /* All is sent first, so that the receives are short. Member 2 sends twice as much, half of it to any. */
        for (int i = 0; i < member * ROUNDS; i++)
            MPI_Send(NULL, 0, MPI_INT, 0, i % member, comm);
        MPI_Barrier(comm);
        for (int i = 0; i < ROUNDS && rank == 0; i++) {
            receive(1, 0, comm, blocks);
            receive(2, 0, comm, blocks);
            receive(MPI_ANY_SOURCE, 1, comm, blocks);
            receive(MPI_PROC_NULL, 0, comm, blocks);
        }
        if (order < 0 && rank == 0) {
            alarm(1);
            receive(1, NEVER, comm, blocks);
        }
        MPI_Comm_free(&comm);
    }
    pause(); /* if it ends a rank inside MPI_Finalize, Open MPI 4's launcher can deadlock */
}
