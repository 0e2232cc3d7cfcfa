/* A serial stub of MPI. With PROFILED it also has PMPI_ names, like a library of an unknown ABI. */
#include <stdio.h>

int MPI_Init(int *argc, char ***argv) { return argc || argv; }
int MPI_Finalize(void) { return 0; }
int MPI_Comm_rank(long comm, int *rank) { return (void)comm, *rank = 0; }

int MPI_Send(const char *buffer, int count, long type, int dest, int tag, long comm) {
    printf("%s %d %lx %d %d %lx\n", buffer, count, type, dest, tag, comm);
    return 42;
}

int MPI_Allreduce(const int *own, int *total, int count, long type, long op, long comm) {
    (void)type, (void)op, (void)comm;
    return *total = *own, count != 1;
}

#ifdef PROFILED
int PMPI_Comm_rank(long comm, int *rank) { return *rank = !comm; }
int PMPI_Initialized(int *flag) { return *flag = 1, 0; }
#endif
