/* The MPI library that gomon's wrappers lead to. */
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
    handle mask; /* the bits of a handle that mean something */
    struct abi abi; /* with the value of every constant filled in */
    const struct abi *family;
#define DECLARE(name, ...) int (*name)(__VA_ARGS__);
    QUERIES(DECLARE)
#undef DECLARE
    int (*Group_from_session_pset)(handle, const char *, handle *); /* NULL before MPI-4 */
    int (*Get_elements_x)(const void *, handle, int64_t *);         /* it only refines a figure, so may be NULL */
    int (*Comm_test_threadcomm)(handle, int *);                     /* NULL outside MPICH */
};

extern HIDDEN struct library mpi;

/* True once mpi is filled in. With an unknown library it never is. */
extern HIDDEN atomic_bool library_known;

/* Set once MPI or its tool interface has been started through the wrappers, which then stay with that library. */
extern HIDDEN atomic_bool library_started;

extern HIDDEN const char *const function_names[FUNCTION_COUNT];

/* What a call would have reached without gomon: a tool behind it, or the library. NULL if neither has the function. */
extern HIDDEN void *_Atomic next_definitions[2][FUNCTION_COUNT];

/* Whether that is something other than the library's own function. */
extern HIDDEN bool is_relayed[2][FUNCTION_COUNT];

/* The next six need the objects held. */

/* Whether the object is an MPI library, and not a serial stub or a tool. */
bool is_library(object candidate);

/* The first library in the object's scope, or NULL. */
object library_for(object user);

/* The one that the wrappers lead to, or NULL. */
object library_current(void);

/* Whether that one has been unloaded. */
bool library_is_gone(void);

/* Makes the wrappers lead to a library, or to none. It calls nothing, since the library may not be ready. */
void library_choose(object chosen);

/* Fills in mpi, at the first call. */
void library_learn(void);

enum { MAX_FUNCTION_NAME = 64 };
const char *entry_name(enum entry entry, enum function function, char name[MAX_FUNCTION_NAME]);

/* The address of one of the library's variables, as the program sees it. */
void *library_variable(const char *name);

COLD void library_warn_unknown(void);

/* Fails a call of a function that the library lacks, on the communicator if one is given. */
COLD int library_lacks(enum function function, handle comm);

/* Reads from an array of handles, whose stride depends on the ABI. */
INLINE handle handle_at(const void *handles, size_t index) {
    return mpi.abi.handle_size == sizeof(int) ? ((const unsigned *)handles)[index] : ((const handle *)handles)[index];
}

#endif
