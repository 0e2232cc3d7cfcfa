/* Another PMPI tool. It counts sends, and like Darshan reduces its own data at the end. */
#include <mpi.h>
#include <stdio.h>

static int sends;

int MPI_Init(int *argc, char ***argv) { return PMPI_Init(argc, argv); }
int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *copy) { return PMPI_Comm_dup(comm, copy); }
int MPI_Comm_free(MPI_Comm *comm) { return PMPI_Comm_free(comm); }

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm) {
    sends++;
    return PMPI_Send(buffer, count, type, dest, tag, comm);
}

int MPI_Finalize(void) {
    int total = 0;
    PMPI_Reduce(&sends, &total, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
    if (total)
        printf("the tool saw %d sends\n", total);
    return PMPI_Finalize();
}
