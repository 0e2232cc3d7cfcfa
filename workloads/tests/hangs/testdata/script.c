/* Makes the calls that a script lists for this rank. */
#include "ready.h"
#include <mpi.h>
#include <string.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm comms[3] = {MPI_COMM_WORLD};
    int me, rank, comm, peer, tag, out = 0, in[8], pending = 0;
    MPI_Comm_rank(comms[0], &me);
    MPI_Comm_dup(comms[0], &comms[1]);
    MPI_Comm_split(comms[0], me % 2, me, &comms[2]);
    say_ready(me);

    MPI_Request requests[8];
    MPI_Status statuses[8];
    char call[32];
    FILE *script = fopen(argv[1], "r");
    while (fscanf(script, "%d %31s %d %d %d", &rank, call, &comm, &peer, &tag) == 5) {
        if (rank != me)
            continue;
        if (!strcmp(call, "MPI_Send"))
            MPI_Send(&out, 1, MPI_INT, peer, tag, comms[comm]);
        else if (!strcmp(call, "MPI_Ssend"))
            MPI_Ssend(&out, 1, MPI_INT, peer, tag, comms[comm]);
        else if (!strcmp(call, "MPI_Recv"))
            MPI_Recv(in, 1, MPI_INT, peer < 0 ? MPI_ANY_SOURCE : peer, tag, comms[comm], statuses);
        else if (!strcmp(call, "MPI_Isend"))
            MPI_Isend(&out, 1, MPI_INT, peer, tag, comms[comm], &requests[pending]), pending++;
        else if (!strcmp(call, "MPI_Irecv"))
            MPI_Irecv(&in[pending], 1, MPI_INT, peer, tag, comms[comm], &requests[pending]), pending++;
        else if (!strcmp(call, "MPI_Waitall"))
            MPI_Waitall(pending, requests, statuses), pending = 0;
        else if (!strcmp(call, "MPI_Barrier"))
            MPI_Barrier(comms[comm]);
        else if (!strcmp(call, "MPI_Allreduce"))
            MPI_Allreduce(&out, in, 1, MPI_INT, MPI_SUM, comms[comm]);
        else
            for (;;)
                pause();
    }
    return MPI_Finalize();
}
