/* Two parents spawn one child, and talk to it over the intercommunicator, over
 * a merged communicator, and over a port. */
#include <mpi.h>
#include <stdio.h>

static char buffer[64];

static void pass(int bytes, int sends, int peer, MPI_Comm comm) {
    if (sends)
        MPI_Send(buffer, bytes, MPI_BYTE, peer, 0, comm);
    else
        MPI_Recv(buffer, bytes, MPI_BYTE, peer, 0, comm, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    MPI_Comm other, merged, connected;
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_get_parent(&other);
    int is_parent = other == MPI_COMM_NULL;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    if (is_parent && MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other, MPI_ERRCODES_IGNORE)) {
        puts("cannot spawn");
        return MPI_Finalize();
    }

    if (!is_parent || rank == 1)
        pass(1, is_parent, !is_parent, other); /* parent 1 to the child */
    if (!is_parent || rank == 0)
        pass(2, !is_parent, 0, other); /* the child to parent 0 */

    MPI_Intercomm_merge(other, is_parent, &merged); /* the child, parent 0, parent 1 */
    if (is_parent)
        pass(4, rank == 0, 2 - rank, merged);
    MPI_Bcast(buffer, 8, MPI_BYTE, 1, merged);

    char port[MPI_MAX_PORT_NAME] = "";
    if (!is_parent)
        MPI_Open_port(MPI_INFO_NULL, port);
    PMPI_Bcast(port, sizeof port, MPI_CHAR, 0, merged); /* by this name it is not counted */
    (is_parent ? MPI_Comm_connect : MPI_Comm_accept)(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &connected);
    if (rank == 0)
        pass(16, is_parent, 0, connected);

    MPI_Comm_disconnect(&connected);
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(&other);
    return MPI_Finalize();
}
