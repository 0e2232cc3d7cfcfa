/* Rank 0 makes calls that the library rejects and prints their error classes.
 * Then it sends rank 1 one good message with the handles that survived. */
#include "known.h"

static void report(const char *call, int error) {
    int class;
    assert(error != MPI_SUCCESS);
    MPI_Error_class(error, &class);
    printf("%s: %d\n", call, class);
}
#define FAILS(call) report(#call, call)

static void fail(MPI_Win window) {
    MPI_Comm world = MPI_COMM_WORLD, no_comm = MPI_COMM_NULL, made;
    MPI_Datatype integer = MPI_INT, no_type = MPI_DATATYPE_NULL, uncommitted;
    MPI_Request request, no_request = MPI_REQUEST_NULL;
    MPI_Win no_window = MPI_WIN_NULL;
    int counts[] = {1, 1}, places[] = {0, 1};
    MPI_Type_vector(2, 1, 2, MPI_INT, &uncommitted);

    FAILS(MPI_Send(out, 1, MPI_INT, 2, 0, world));
    FAILS(MPI_Send(out, -1, MPI_INT, 1, 0, world));
    FAILS(MPI_Send(out, 1, MPI_INT, 1, -5, world));
    FAILS(MPI_Send(out, 1, no_type, 1, 0, world));
    FAILS(MPI_Send(out, 1, uncommitted, 1, 0, world));
    FAILS(MPI_Send(out, 1, MPI_INT, 1, 0, no_comm));
    FAILS(MPI_Send(out, 1, (MPI_Datatype)0, 1, 0, world));
    FAILS(MPI_Send(out, 1, MPI_INT, 1, 0, (MPI_Comm)0));
    FAILS(MPI_Isend(out, 1, MPI_INT, 2, 0, world, &request));
    FAILS(MPI_Send_init(out, 1, no_type, 1, 0, world, &request));
    FAILS(MPI_Start(&no_request));
    FAILS(MPI_Startall(1, &no_request));
#ifndef MPI_ABI_VERSION /* whose library crashes */
    FAILS(MPI_Startall(1, NULL));
#endif
    FAILS(MPI_Request_free(&no_request));

    FAILS(MPI_Bcast(out, 1, MPI_INT, 2, world));
    FAILS(MPI_Allreduce(out, in, 1, MPI_INT, MPI_OP_NULL, world));
    FAILS(MPI_Alltoallv(out, counts, places, no_type, in, counts, places, no_type, world));
    FAILS(MPI_Barrier(no_comm));

    FAILS(MPI_Put(out, 1, MPI_INT, 2, 0, 1, MPI_INT, window));
    FAILS(MPI_Get(in, -1, MPI_INT, 1, 0, 1, MPI_INT, window));
    FAILS(MPI_Put(out, 1, MPI_INT, 1, 0, 1, MPI_INT, no_window));
    FAILS(MPI_Win_free(&no_window));

    FAILS(MPI_Comm_dup(no_comm, &made));
    FAILS(MPI_Comm_split(no_comm, 0, 0, &made));
    FAILS(MPI_Comm_set_name(world, NULL));
    FAILS(MPI_Comm_free(&no_comm));
    FAILS(MPI_Comm_free(&world));
    FAILS(MPI_Type_commit(&no_type));
    FAILS(MPI_Type_free(&no_type));
    FAILS(MPI_Type_free(&integer));
    MPI_Type_free(&uncommitted);
}

static void run(void) {
    MPI_Win window = window_on(MPI_COMM_WORLD);
    MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    if (rank == 0)
        fail(window);
    pass(3, MPI_INT, 0, 1, MPI_COMM_WORLD);
    MPI_Win_free(&window);
}
