/* What mpi.h would tell: the width of handles and the values of constants, for
 * each family of libraries that share a binary interface. */
#ifndef GOMON_ABI_H
#define GOMON_ABI_H

#include "base.h"

/* Any MPI handle. An int and a pointer travel in the same register or stack
 * slot, so a wrapper can pass either on; the upper half of an int is garbage. */
typedef uintptr_t handle;

/* A constant that is a number in some ABIs and an address in others. */
struct constant {
    uintptr_t value;
    const char *symbol;
    bool stored; /* the symbol is a variable that holds the constant */
};

enum pvar_class { PVAR_SIZE, PVAR_COUNTER, PVAR_AGGREGATE, PVAR_GENERIC, PVAR_CLASSES };

struct abi {
    size_t handle_size;
    struct constant comm_world, comm_null, no_op, unsigned_long, char_type, all_handles, request_null;
    intptr_t in_place, status_ignore; /* status_ignore is both MPI_STATUS_IGNORE and MPI_STATUSES_IGNORE */
    size_t status_size, status_source;
    int root, undefined, any_source, thread_multiple;
    int cart, graph, dist_graph;
    int err_unsupported;
    struct {
        int classes[PVAR_CLASSES], bind_nothing, bind_comm, verbosity_user_basic;
        int err_memory, err_invalid, err_invalid_index, err_invalid_handle, err_invalid_session, err_no_atomic;
    } tool;
};

extern HIDDEN const struct abi abi_open_mpi, abi_mpich, abi_standard;

#endif
