/* Two ranks communicate from attribute callbacks, as libraries do to clean up. */
#include "known.h"

static MPI_Comm inner;

static int on_copy(MPI_Comm comm, int key, void *state, void *value, void *copy, int *keep) {
    (void)key, (void)state, (void)value, (void)copy;
    *keep = false;
    return MPI_Bcast(in, 1, MPI_BYTE, 0, comm);
}

static int on_free(MPI_Comm comm, int key, void *value, void *state) {
    (void)key, (void)value, (void)state;
    pass(10, MPI_BYTE, 0, 1, comm);
    pass(20, MPI_BYTE, 1, 0, inner);
    return MPI_Comm_free(&inner);
}

static int on_finalize(MPI_Comm self, int key, void *value, void *state) {
    (void)key, (void)value, (void)state;
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Comm_set_name(reversed, "last");
    pass(25, MPI_INT, 0, 1, reversed);
    MPI_Comm_free(&reversed);
    MPI_Sendrecv(out, 1, MPI_DOUBLE, 0, 0, in, 1, MPI_DOUBLE, 0, 0, self, MPI_STATUS_IGNORE);
    return MPI_Allreduce(out, in, 2, MPI_SHORT, MPI_SUM, MPI_COMM_WORLD);
}

static void attach(MPI_Comm comm, MPI_Comm_copy_attr_function *copy, MPI_Comm_delete_attr_function *delete) {
    int key;
    MPI_Comm_create_keyval(copy, delete, &key, NULL);
    MPI_Comm_set_attr(comm, key, NULL);
}

static void run(void) {
    MPI_Comm outer;
    MPI_Comm_dup(MPI_COMM_WORLD, &outer);
    MPI_Comm_set_name(outer, "outer");
    attach(outer, on_copy, on_free);
    MPI_Comm_dup(outer, &inner);
    MPI_Comm_set_name(inner, "inner");
    MPI_Comm_free(&outer);
    attach(MPI_COMM_SELF, MPI_COMM_NULL_COPY_FN, on_finalize);
}
