/* Sends 1 byte through the address of MPI_Send and, without an argument, 2 more by PMPI_Send. */
#include <mpi.h>

static void send_with(__typeof__(MPI_Send) *volatile send, int bytes) {
    char in[2];
    MPI_Request request;
    MPI_Irecv(in, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
    send("ab", bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    send_with(MPI_Send, 1);
    if (argc == 1)
        send_with(PMPI_Send, 2);
    return MPI_Finalize();
}
