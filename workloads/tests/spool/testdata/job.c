/* Rank r sends 10 messages of 100(r+1) bytes to the next, ends a phase, and sends 7 bytes more. By the first argument:
 * abort: rank 0 aborts instead of ending the phase.  mpit: the phase ends through MPI_T, as "mine".
 * nap: the ranks sleep before the last message. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void pass(int bytes, int rank, int size) {
    static char out[1000], in[1000];
    MPI_Sendrecv(out, bytes, MPI_CHAR, (rank + 1) % size, 0, in, sizeof in, MPI_CHAR, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    const char *then = argc > 1 ? argv[1] : "";
    int rank, size, number;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_T_pvar_session session = 0;
    MPI_T_pvar_handle flush = 0;
    if (!strcmp(then, "mpit")) {
        MPI_Comm world = MPI_COMM_WORLD;
        MPI_T_init_thread(MPI_THREAD_SINGLE, &number);
        MPI_T_pvar_get_index("pml_monitoring_flush", MPI_T_PVAR_CLASS_GENERIC, &number);
        MPI_T_pvar_session_create(&session);
        MPI_T_pvar_handle_alloc(session, number, &world, &flush, &number);
        MPI_T_pvar_start(session, flush);
        MPI_T_pvar_write(session, flush, "mine");
    }
    for (int i = 0; i < 10; i++)
        pass(100 * (rank + 1), rank, size);
    PMPI_Barrier(MPI_COMM_WORLD);
    if (!strcmp(then, "abort") && rank == 0)
        MPI_Abort(MPI_COMM_WORLD, 5);
    if (!strcmp(then, "abort"))
        pause();
    if (flush)
        MPI_T_pvar_stop(session, flush);
    else
        MPI_Pcontrol(2);
    if (!strcmp(then, "nap"))
        usleep(300000);
    pass(7, rank, size);
    return MPI_Finalize();
}
