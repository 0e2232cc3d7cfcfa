/* The MPI library of this process, found when the first wrapper is called. */
#ifndef GOMON_LIBRARY_H
#define GOMON_LIBRARY_H

#include "abi.h"
#include "functions_gen.h"

/* Each function is exported under its MPI_ name and its PMPI_ name. */
enum entry { PUBLIC, PROFILING };

/* A name that gomon does not wrap, and that serial stubs lack. */
#define REAL_MPI "PMPI_Comm_rank"

/* The library's own functions that gomon calls. All are local: none sends a message. */
#define QUERIES(X)                                                   \
    X(Get_library_version, char *, int *)                            \
    X(Initialized, int *)                                            \
    X(Finalized, int *)                                              \
    X(Type_size_x, handle, int64_t *)                                \
    X(Comm_rank, handle, int *)                                      \
    X(Comm_size, handle, int *)                                      \
    X(Comm_remote_size, handle, int *)                               \
    X(Comm_test_inter, handle, int *)                                \
    X(Comm_group, handle, handle *)                                  \
    X(Comm_remote_group, handle, handle *)                           \
    X(Comm_get_name, handle, char *, int *)                          \
    X(Comm_get_parent, handle *)                                     \
    X(Comm_call_errhandler, handle, int)                             \
    X(Win_get_group, handle, handle *)                               \
    X(Group_size, handle, int *)                                     \
    X(Group_rank, handle, int *)                                     \
    X(Group_incl, handle, int, const int *, handle *)                \
    X(Group_translate_ranks, handle, int, const int *, handle, int *) \
    X(Group_free, handle *)                                          \
    X(Topo_test, handle, int *)                                      \
    X(Cartdim_get, handle, int *)                                    \
    X(Cart_shift, handle, int, int, int *, int *)                    \
    X(Graph_neighbors_count, handle, int, int *)                     \
    X(Graph_neighbors, handle, int, int, int *)                      \
    X(Dist_graph_neighbors_count, handle, int *, int *, int *)       \
    X(Dist_graph_neighbors, handle, int, int *, int *, int, int *, int *) \
    X(T_category_get_info, int, char *, int *, char *, int *, int *, int *, int *) \
    X(T_pvar_get_index, const char *, int, int *)                    \
    X(T_pvar_get_num, int *)

struct library {
    handle mask; /* the bits of a handle that mean something */
    struct abi abi; /* with the value of every constant filled in */
    const struct abi *family;
    const void *base; /* where it is loaded */
#define DECLARE(name, ...) int (*name)(__VA_ARGS__);
    QUERIES(DECLARE)
#undef DECLARE
    int (*Group_from_session_pset)(handle, const char *, handle *); /* NULL before MPI-4 */
    int (*Comm_test_threadcomm)(handle, int *);                     /* NULL outside MPICH */
};

extern HIDDEN struct library mpi;

/* True once mpi is filled in. With an unknown library it never is. */
extern HIDDEN atomic_bool library_known;

extern HIDDEN const char *const function_names[FUNCTION_COUNT];
extern HIDDEN void *_Atomic next_definitions[2][FUNCTION_COUNT];

COLD void *library_find_next(enum entry entry, enum function function);

/* Returns what the call would have reached without gomon: another tool, or the
 * library. NULL if nothing else defines the function. */
INLINE void *next_definition(enum entry entry, enum function function) {
    void *next = acquired(next_definitions[entry][function]);
    return likely(next) ? next : library_find_next(entry, function);
}

/* What a dlopen handle reaches under the function's name, or NULL. */
void *definition_in(void *scope, enum entry entry, enum function function);

/* The address of one of the library's variables, as the program sees it. */
void *library_variable(const char *name);

/* Fails a call of a function that the library lacks, on the communicator if one is given. */
COLD int library_lacks(enum function function, handle comm);

/* Reads from an array of handles, whose stride depends on the ABI. */
INLINE handle handle_at(const void *handles, size_t index) {
    return mpi.abi.handle_size == sizeof(int) ? ((const unsigned *)handles)[index] : ((const handle *)handles)[index];
}

#endif
