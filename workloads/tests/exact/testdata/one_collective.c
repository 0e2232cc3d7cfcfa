/* Makes each collective that is named, 20 times, with blocks of 32 KiB, in a phase of its own. */
#include <mpi.h>
#include <string.h>

enum { COUNT = 8192, MAX_RANKS = 8, REPEATS = 20 };

static int out[MAX_RANKS * COUNT], in[MAX_RANKS * COUNT];

static int collective(const char *name, MPI_Comm comm) {
    MPI_Request request;
#define CALL(blocking, posted, ...)               \
    if (!strcmp(name, #blocking))                 \
        return MPI_##blocking(__VA_ARGS__);       \
    if (!strcmp(name, #posted))                   \
        return MPI_##posted(__VA_ARGS__, &request) || MPI_Wait(&request, MPI_STATUS_IGNORE);
    CALL(Barrier, Ibarrier, comm)
    CALL(Bcast, Ibcast, out, COUNT, MPI_INT, 0, comm)
    CALL(Scatter, Iscatter, out, COUNT, MPI_INT, in, COUNT, MPI_INT, 0, comm)
    CALL(Gather, Igather, out, COUNT, MPI_INT, in, COUNT, MPI_INT, 0, comm)
    CALL(Allgather, Iallgather, out, COUNT, MPI_INT, in, COUNT, MPI_INT, comm)
    CALL(Alltoall, Ialltoall, out, COUNT, MPI_INT, in, COUNT, MPI_INT, comm)
    CALL(Reduce, Ireduce, out, in, COUNT, MPI_INT, MPI_SUM, 0, comm)
    CALL(Allreduce, Iallreduce, out, in, COUNT, MPI_INT, MPI_SUM, comm)
    CALL(Reduce_scatter_block, Ireduce_scatter_block, out, in, COUNT, MPI_INT, MPI_SUM, comm)
    CALL(Scan, Iscan, out, in, COUNT, MPI_INT, MPI_SUM, comm)
    CALL(Exscan, Iexscan, out, in, COUNT, MPI_INT, MPI_SUM, comm)
    return 1;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        if (i > 1)
            MPI_Pcontrol(2);
        for (int repeat = 0; repeat < REPEATS; repeat++)
            if (collective(argv[i], MPI_COMM_WORLD) || collective(argv[i], MPI_COMM_SELF))
                MPI_Abort(MPI_COMM_WORLD, 1);
    }
    return MPI_Finalize();
}
