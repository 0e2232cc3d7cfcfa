/* A tool that parts rank 0 from the others, and gives each side its own MPI_COMM_WORLD.
 * With BY_NEXT it looks the PMPI_ names up behind itself. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>

#ifdef BY_NEXT
#define ONWARD(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, "P" #name))
#else
#define ONWARD(name) P##name
#endif

static MPI_Comm side;

static MPI_Comm replace(MPI_Comm comm) { return comm == MPI_COMM_WORLD ? side : comm; }

int MPI_Init(int *argc, char ***argv) {
    int rank;
    return ONWARD(MPI_Init)(argc, argv) || ONWARD(MPI_Comm_rank)(MPI_COMM_WORLD, &rank) ||
           ONWARD(MPI_Comm_split)(MPI_COMM_WORLD, rank == 0, 0, &side);
}

int MPI_Comm_rank(MPI_Comm comm, int *rank) { return ONWARD(MPI_Comm_rank)(replace(comm), rank); }
int MPI_Comm_size(MPI_Comm comm, int *size) { return ONWARD(MPI_Comm_size)(replace(comm), size); }

int MPI_Sendrecv_replace(void *buffer, int count, MPI_Datatype type, int dest, int sendtag, int source, int recvtag,
                         MPI_Comm comm, MPI_Status *status) {
    return ONWARD(MPI_Sendrecv_replace)(buffer, count, type, dest, sendtag, source, recvtag, replace(comm), status);
}

int MPI_Alltoallw(const void *out, const int *counts, const int *places, const MPI_Datatype *types, void *in,
                  const int *in_counts, const int *in_places, const MPI_Datatype *in_types, MPI_Comm comm) {
    return ONWARD(MPI_Alltoallw)(out, counts, places, types, in, in_counts, in_places, in_types, replace(comm));
}
