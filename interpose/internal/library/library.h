/* The monitored library: the one MPI library that the wrappers forward to. */
#ifndef GOMON_LIBRARY_H
#define GOMON_LIBRARY_H

#include "abi.h"
#include "functions_gen.h"
#include "scope.h"

/* Each function is exported under its MPI_ name and its PMPI_ name. */
enum entry { PUBLIC, PROFILING };

/* The library's own functions that gomon calls. All are local: none sends a message. */
#define QUERIES(X)                                                   \
    X(Get_library_version, char *, int *)                            \
    X(Initialized, int *)                                            \
    X(Finalized, int *)                                              \
    X(Type_size_x, handle, int64_t *)                                \
    X(Comm_rank, handle, int *)                                      \
    X(Comm_size, handle, int *)                                      \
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
    handle mask; /* clears the garbage above a handle that is an int */
    struct abi abi; /* with the value of every constant filled in */
    const struct abi *family;
#define DECLARE(name, ...) int (*name)(__VA_ARGS__);
    QUERIES(DECLARE)
#undef DECLARE
    int (*Group_from_session_pset)(handle, const char *, handle *); /* NULL before MPI-4 */
    int (*Get_elements_x)(const void *, handle, int64_t *);         /* may be NULL; it only corrects short file reads */
    int (*Comm_test_threadcomm)(handle, int *);                     /* NULL outside MPICH */
};

extern HIDDEN struct library mpi;

/* True once mpi is filled in, which never happens for a library with an unknown ABI. */
extern HIDDEN atomic_bool library_known;

/* Set once MPI or MPI_T has been initialized through the wrappers. The monitored library is then final. */
extern HIDDEN atomic_bool library_started;

extern HIDDEN const char *const function_names[FUNCTION_COUNT];

/* By entry and function, what a call would have reached without gomon: a tool behind gomon, the library, or NULL. */
extern HIDDEN void *_Atomic next_definitions[2][FUNCTION_COUNT];

/* True where next_definitions holds a tool's function and not the library's. */
extern HIDDEN bool is_relayed[2][FUNCTION_COUNT];

/* Call the functions from here to library_learn inside objects_hold. */

/* Whether the object is an MPI library, and not a serial stub or a tool. */
bool is_library(object candidate);

/* The first MPI library in the object's lookup scope, or NULL. */
object library_for(object user);

/* The monitored library, or NULL. */
object library_current(void);

/* Whether the monitored library has been unloaded. */
bool library_is_gone(void);

/* Sets the monitored library, or none. It makes no MPI call, since the library's constructors may not have run. */
void library_choose(object chosen);

/* Fills in mpi, once for each monitored library. It calls MPI, so it waits for the program's first call. */
void library_learn(void);

enum { MAX_FUNCTION_NAME = 64 };
const char *entry_name(enum entry entry, enum function function, char name[MAX_FUNCTION_NAME]);

/* The address of one of the library's variables, as the program sees it. */
void *library_variable(const char *name);

COLD void library_warn_unknown(void);

/* Warns of a function that the library lacks, runs the error handler of comm unless that is 0, and returns the error code. */
COLD int library_lacks(enum function function, handle comm);

/* Reads from an array of handles, whose stride depends on the ABI. */
INLINE handle handle_at(const void *handles, size_t index) {
    return mpi.abi.handle_size == sizeof(int) ? ((const unsigned *)handles)[index] : ((const handle *)handles)[index];
}

#endif
