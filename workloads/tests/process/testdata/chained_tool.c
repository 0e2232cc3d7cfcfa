/* A tool that counts sends and hands them on by the PMPI_ name.
 *   BY_NEXT     hands them to the next definition of the MPI_ name instead
 *   BOTH_NAMES  defines the PMPI_ names too, and hands each to its next definition
 *   TALKATIVE   sends itself a message of its own before and after each */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

#ifdef BY_NEXT
#define ONWARD(name) NEXT(name)
#else
#define ONWARD(name) P##name
#endif

#ifdef BOTH_NAMES
int PMPI_Comm_rank(MPI_Comm comm, int *rank) { return NEXT(PMPI_Comm_rank)(comm, rank); }
int PMPI_Init(int *argc, char ***argv) { return NEXT(PMPI_Init)(argc, argv); }
int PMPI_Finalize(void) { return NEXT(PMPI_Finalize)(); }
int PMPI_Send(const void *buffer, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm) {
    return NEXT(PMPI_Send)(buffer, count, type, dest, tag, comm);
}
#endif

static int sends;

static void talk(void) {
#ifdef TALKATIVE
    char in[3];
    MPI_Request request;
    PMPI_Irecv(in, 3, MPI_BYTE, 0, 0, MPI_COMM_SELF, &request);
    PMPI_Send("own", 3, MPI_BYTE, 0, 0, MPI_COMM_SELF);
    PMPI_Wait(&request, MPI_STATUS_IGNORE);
#endif
}

int MPI_Init(int *argc, char ***argv) { return ONWARD(MPI_Init)(argc, argv); }

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm) {
    sends++;
    talk();
    int error = ONWARD(MPI_Send)(buffer, count, type, dest, tag, comm);
    talk();
    return error;
}

int MPI_Finalize(void) {
    printf("sends seen: %d\n", sends);
    fflush(stdout);
    return ONWARD(MPI_Finalize)();
}
