/* Never calls MPI_Init. Two sessions overlap; with an argument, a third follows
 * when both have ended. Each sends to the second rank of the world in reverse order,
 * or to its only one. */
#include <mpi.h>

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
static void exchange(MPI_Session session, int bytes) {
    MPI_Group group;
    MPI_Comm all, reversed;
    MPI_Request request = MPI_REQUEST_NULL;
    int rank, size;
    char out[64] = "", in[64];
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "gomon test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &all);
    MPI_Comm_rank(all, &rank);
    MPI_Comm_split(all, 0, -rank, &reversed);
    MPI_Comm_rank(reversed, &rank);
    MPI_Comm_size(reversed, &size);
    if (rank == 1 % size)
        MPI_Irecv(in, bytes, MPI_BYTE, 0, 0, reversed, &request);
    if (rank == 0)
        MPI_Send(out, bytes, MPI_BYTE, 1 % size, 0, reversed);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&reversed);
    MPI_Comm_free(&all);
    MPI_Group_free(&group);
}

int main(int argc, char **argv) {
    (void)argv;
    MPI_Session first, second;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &first);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &second);
    exchange(first, 1);
    exchange(second, 2);
    MPI_Session_finalize(&first);
    exchange(second, 4);
    MPI_Session_finalize(&second);
    if (argc > 1) {
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &first);
        exchange(first, 8);
        MPI_Session_finalize(&first);
    }
    return 0;
}
#else
#include <stdio.h>
int main(void) { return puts("no sessions") < 0; }
#endif
