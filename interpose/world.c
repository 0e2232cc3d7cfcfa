#include "world.h"

#include <stdlib.h>
#include <string.h>

#include "comms.h"
#include "handlers_gen.h"
#include "pml.h"
#include "run.h"
#include "settings.h"
#include "standin.h"
#include "translate.h"
#include "warn.h"

enum { MAX_LIBRARY_VERSION = 8192 };

struct comm *world;

struct session {
    handle handle;
    struct session *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool initialized; /* between MPI_Init and MPI_Finalize */
static struct session *sessions;
static bool given_up;

/* The group is not kept: it would have to be freed before MPI_Finalize, whose
 * callbacks may still make communicators. */
static bool open_world_group(handle *group) {
    if (initialized)
        return mpi.Comm_group(mpi.abi.comm_world.value, group) == 0;
    return sessions && mpi.Group_from_session_pset(sessions->handle, "mpi://WORLD", group) == 0;
}

static const struct group *translate(handle group, handle world_group) {
    int size = 0;
    mpi.Group_size(group, &size);
    int *world_ranks = calloc(size, sizeof *world_ranks);
    struct group_builder builder = {.failed = !world_ranks || !translate_members(group, size, world_group, world_ranks)};
    for (int i = 0; !builder.failed && i < size; i++)
        group_append(&builder, world_ranks[i] == mpi.abi.undefined ? FOREIGN : world_ranks[i]);
    free(world_ranks);
    return group_finish(&builder);
}

const struct group *world_translate(handle group) {
    const struct group *members = NULL;
    handle world_group = 0;
    pthread_mutex_lock(&lock);
    if (open_world_group(&world_group)) {
        members = translate(group, world_group);
        mpi.Group_free(&world_group);
    }
    pthread_mutex_unlock(&lock);
    return members;
}

/* The first line, with each run of blanks as one space. */
static void describe_library(char text[MAX_LIBRARY_VERSION]) {
    mpi.Get_library_version(text, &(int){0});
    char *end = text;
    for (const char *c = text; *c && *c != '\n'; c++)
        if (!strchr(" \t", *c) || (c[1] && !strchr(" \t\n", c[1])))
            *end++ = *c == '\t' ? ' ' : *c;
    *end = '\0';
}

static bool create_run(void) {
    char library[MAX_LIBRARY_VERSION] = "";
    struct run_description description = {.library = library, .functions = function_names, .function_count = FUNCTION_COUNT};
    handle group = 0, parent = 0;
    if (!open_world_group(&group))
        return false;
    mpi.Group_rank(group, &description.rank);
    mpi.Group_size(group, &description.size);
    mpi.Group_free(&group);
    description.spawned = initialized && mpi.Comm_get_parent(&parent) == 0 && parent != mpi.abi.comm_null.value;
    describe_library(library);
    if (!run_create(&description) || !(world = comm_open_world(run.rank, run.size)))
        return false;
    if (initialized && settings.hook_pml && pml_hook(library))
        run_observe_internal();
    return true;
}

/* Another tool's wrapper makes each call arrive twice, by both its names, so
 * all that follows can be repeated. */
static void follow_mpi(void) {
    bool in_use = initialized || sessions;
    if (in_use && !world && !given_up)
        given_up = !create_run();
    if (!world)
        return;
    if (initialized)
        comm_remember(mpi.abi.comm_world.value, world);
    if (in_use && !run_active)
        run_start();
    if (!in_use)
        run_finish();
}

static int set_initialized(int error, bool value) {
    if (!library_known)
        warn(CAUSE_UNKNOWN_LIBRARY, "this MPI library is not one that gomon knows; its calls pass through unmonitored");
    if (error || !library_known)
        return error;
    /* A stub that comes first in the search takes the call, and leaves the library unstarted. */
    int started = false;
    mpi.Initialized(&started);
    pthread_mutex_lock(&lock);
    initialized = value && started;
    follow_mpi();
    pthread_mutex_unlock(&lock);
    return error;
}

int around_Init(Init_fn *next, void *argc, void *argv) {
    standin_begin();
    return set_initialized(standin_end(next(argc, argv)), true);
}

int around_Init_thread(Init_thread_fn *next, void *argc, void *argv, int required, void *provided) {
    standin_begin();
    return set_initialized(standin_end(next(argc, argv, required, provided)), true);
}

/* Attribute callbacks communicate inside MPI_Finalize, so the profile waits for its return. */
int around_Finalize(Finalize_fn *next) { return set_initialized(next(), false); }

static struct session **find_session(handle session) {
    struct session **link = &sessions;
    while (*link && (*link)->handle != session)
        link = &(*link)->next;
    return link;
}

int around_Session_init(Session_init_fn *next, handle info, handle errhandler, void *made) {
    standin_begin();
    int error = standin_end(next(info, errhandler, made));
    if (error)
        return error;
    pthread_mutex_lock(&lock);
    struct session **link = find_session(handle_at(made, 0));
    if (!*link && (*link = calloc(1, sizeof **link)))
        (*link)->handle = handle_at(made, 0);
    follow_mpi();
    pthread_mutex_unlock(&lock);
    return 0;
}

/* Other threads ask the first session for the world, and it must not be one that is ending. */
static void move_to_back(handle ending) {
    pthread_mutex_lock(&lock);
    struct session **link = find_session(ending), *session = *link;
    if (session) {
        *link = session->next;
        session->next = NULL;
        *find_session(ending) = session;
    }
    pthread_mutex_unlock(&lock);
}

int around_Session_finalize(Session_finalize_fn *next, void *session) {
    handle ended = session ? handle_at(session, 0) : 0;
    move_to_back(ended);
    int error = next(session);
    pthread_mutex_lock(&lock);
    struct session **link = find_session(ended), *gone = *link;
    if (!error && gone) {
        *link = gone->next;
        free(gone);
        follow_mpi();
    }
    pthread_mutex_unlock(&lock);
    return error;
}
