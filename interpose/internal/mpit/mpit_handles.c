/* MPI_T sessions and handles. Sessions are the library's own; gomon's handles
 * live beside the library's in them. In every ABI both are pointers. */
#include <stdlib.h>

#include "comms.h"
#include "handlers_gen.h"
#include "mpit_index.h"
#include "ompi_monitor.h"
#include "rebind.h"
#include "self.h"

struct own_handle {
    handle session;
    struct pvar_handle state;
    struct own_handle *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct own_handle *handles;
static struct map sessions = MAP_INIT;
enum { ONLY_OWN_HANDLES = 1, LIBRARY_HANDLES_TOO };

static struct own_handle **find(handle pvar) {
    struct own_handle **link = &handles;
    while (*link && (handle)*link != pvar)
        link = &(*link)->next;
    return link;
}

static void discard(struct own_handle **link) {
    struct own_handle *own = *link;
    *link = own->next;
    pvar_close(&own->state);
    free(own);
}

/* Discards gomon's handles in one session, or in all if session is 0. */
static void discard_handles(handle session) {
    pthread_mutex_lock(&lock);
    for (struct own_handle **link = &handles; *link;) {
        if (!session || (*link)->session == session)
            discard(link);
        else
            link = &(*link)->next;
    }
    pthread_mutex_unlock(&lock);
}

/* The nesting depth of MPI_T_init_thread. gomon counts it, because MPICH aborts on any query after the last MPI_T_finalize. */
static atomic_int initializations;

int around_T_init_thread(T_init_thread_fn *next, int required, void *provided) {
    ompi_monitor_hide();
    int error = ompi_monitor_restore(next(required, provided));
    initializations += !error;
    library_started |= !error;
    return error;
}

int around_T_finalize(T_finalize_fn *next) {
    int error = next();
    if (!error && --initializations == 0) {
        discard_handles(0);
        mpit_forget_indices();
    }
    return error;
}

int around_T_pvar_session_create(T_pvar_session_create_fn *next, void *session) {
    int error = next(session);
    if (!error)
        map_put(&sessions, *(handle *)session, ONLY_OWN_HANDLES);
    return error;
}

int around_T_pvar_session_free(T_pvar_session_free_fn *next, void *session) {
    handle freed = session ? *(handle *)session : 0;
    if (freed) {
        map_remove(&sessions, freed, 0);
        discard_handles(freed);
    }
    return next(session);
}

/* The counting variables need a communicator, and so a running MPI. */
static const struct comm *bound_comm(const void *object) {
    handle comm = object && run_active ? handle_at(object, 0) : 0;
    return comm && comm != mpi.abi.comm_null.value ? comm_find(comm) : NULL;
}

int around_T_pvar_handle_alloc(T_pvar_handle_alloc_fn *next, handle session, int index, void *object, void *result,
                               void *count) {
    const struct pvar *pvar;
    int error = mpit_resolve(&index, &pvar);
    if (error)
        return error;
    if (!pvar) {
        error = next(session, index, object, result, count);
        if (!error)
            map_put(&sessions, session, LIBRARY_HANDLES_TOO);
        return error;
    }
    if (!map_get(&sessions, session))
        return mpi.abi.tool.err_invalid_session;
    const struct comm *comm = NULL;
    if (!result || !count || (pvar->class != PVAR_GENERIC && !(comm = bound_comm(object))))
        return mpi.abi.tool.err_invalid;

    struct own_handle *own = malloc(sizeof *own);
    if (!own || !pvar_open(&own->state, pvar, comm)) {
        free(own);
        return mpi.abi.tool.err_memory;
    }
    own->session = session;
    *(void **)result = own;
    *(int *)count = own->state.count;
    pthread_mutex_lock(&lock);
    own->next = handles;
    handles = own;
    pthread_mutex_unlock(&lock);
    return 0;
}

enum operation { FREE, START, STOP, CLEAR, READ, READ_AND_CLEAR, SET };

static int operate(struct own_handle **link, enum operation operation, void *buffer) {
    struct pvar_handle *state = &(*link)->state;
    bool is_flush = state->pvar->class == PVAR_GENERIC, done = true;
    if (operation == READ_AND_CLEAR && is_flush)
        return mpi.abi.tool.err_no_atomic;
    if (operation >= READ && !buffer && !(operation == SET && is_flush))
        return mpi.abi.tool.err_invalid;
    switch (operation) {
    case FREE: discard(link); break;
    case START: done = pvar_start(state); break;
    case STOP: done = pvar_stop(state); break;
    case CLEAR: done = pvar_exchange(state, NULL, RESET, NULL); break;
    case READ: done = pvar_exchange(state, buffer, KEEP, NULL); break;
    case READ_AND_CLEAR: done = pvar_exchange(state, buffer, RESET, NULL); break;
    case SET: done = pvar_exchange(state, NULL, WRITE, buffer); break;
    }
    return done ? 0 : mpi.abi.tool.err_memory;
}

/* Returns whether the handle is one of gomon's, and then sets the error. */
static bool serve(handle session, handle pvar, enum operation operation, void *buffer, int *error) {
    pthread_mutex_lock(&lock);
    struct own_handle **link = find(pvar);
    bool is_own = *link;
    if (is_own && (*link)->session == session)
        *error = operate(link, operation, buffer);
    else if (is_own)
        *error = map_get(&sessions, session) ? mpi.abi.tool.err_invalid_handle : mpi.abi.tool.err_invalid_session;
    pthread_mutex_unlock(&lock);
    return is_own;
}

/* For the operations that take MPI_T_PVAR_ALL_HANDLES. */
static int control(T_pvar_start_fn *next, handle session, handle pvar, enum operation operation) {
    int error = 0;
    if (serve(session, pvar, operation, NULL, &error))
        return error;
    /* The library is not called for a session that has none of its handles: MPICH 5's standard ABI crashes in that call. */
    bool all = pvar == mpi.abi.all_handles.value;
    if (!all || map_get(&sessions, session) != ONLY_OWN_HANDLES)
        error = next(session, pvar);
    pthread_mutex_lock(&lock);
    for (struct own_handle **link = &handles; all && *link; link = &(*link)->next) {
        if ((*link)->session == session && (operation != STOP || (*link)->state.started)) {
            int own_error = operate(link, operation, NULL);
            error = error ? error : own_error;
        }
    }
    pthread_mutex_unlock(&lock);
    return error;
}

static int transfer(T_pvar_read_fn *next, handle session, handle pvar, enum operation operation, void *buffer) {
    int error = 0;
    return serve(session, pvar, operation, buffer, &error) ? error : next(session, pvar, buffer);
}

int around_T_pvar_handle_free(T_pvar_handle_free_fn *next, handle session, void *pvar) {
    int error = 0;
    if (!pvar || !serve(session, *(handle *)pvar, FREE, NULL, &error))
        return next(session, pvar);
    if (!error)
        *(handle *)pvar = 0;
    return error;
}

int around_T_pvar_start(T_pvar_start_fn *next, handle session, handle pvar) { return control(next, session, pvar, START); }
int around_T_pvar_stop(T_pvar_stop_fn *next, handle session, handle pvar) { return control(next, session, pvar, STOP); }
int around_T_pvar_reset(T_pvar_reset_fn *next, handle session, handle pvar) { return control(next, session, pvar, CLEAR); }

int around_T_pvar_read(T_pvar_read_fn *next, handle session, handle pvar, void *buffer) {
    return transfer(next, session, pvar, READ, buffer);
}

int around_T_pvar_readreset(T_pvar_readreset_fn *next, handle session, handle pvar, void *buffer) {
    return transfer(next, session, pvar, READ_AND_CLEAR, buffer);
}

int around_T_pvar_write(T_pvar_write_fn *next, handle session, handle pvar, void *buffer) {
    return transfer(next, session, pvar, SET, buffer);
}
