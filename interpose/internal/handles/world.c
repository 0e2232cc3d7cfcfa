#include "world.h"

#include <stdlib.h>

#include "lock.h"
#include "translate.h"

struct comm *world;
atomic_bool world_initialized;

struct session {
    handle handle;
    struct session *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct session *sessions;

/* The group is not kept: it would have to be freed before MPI_Finalize, whose
 * callbacks may still make communicators. */
static bool open_world_group(handle *group) {
    if (world_initialized)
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
    lock_take(&lock);
    if (open_world_group(&world_group)) {
        members = translate(group, world_group);
        mpi.Group_free(&world_group);
    }
    lock_release(&lock);
    return members;
}

bool world_position(int *rank, int *size) {
    handle group = 0;
    lock_take(&lock);
    bool opened = open_world_group(&group);
    if (opened) {
        mpi.Group_rank(group, rank);
        mpi.Group_size(group, size);
        mpi.Group_free(&group);
    }
    lock_release(&lock);
    return opened;
}

bool world_in_use(void) {
    lock_take(&lock);
    bool in_use = world_initialized || sessions;
    lock_release(&lock);
    return in_use;
}

static struct session **find_session(handle session) {
    struct session **link = &sessions;
    while (*link && (*link)->handle != session)
        link = &(*link)->next;
    return link;
}

void world_add_session(handle session) {
    lock_take(&lock);
    struct session **link = find_session(session);
    if (!*link && (*link = calloc(1, sizeof **link)))
        (*link)->handle = session;
    lock_release(&lock);
}

/* Moves the session to the end of the list. Other threads ask the first session for the world's group, so it must not be ending. */
void world_demote_session(handle ending) {
    lock_take(&lock);
    struct session **link = find_session(ending), *session = *link;
    if (session) {
        *link = session->next;
        session->next = NULL;
        *find_session(ending) = session;
    }
    lock_release(&lock);
}

void world_remove_session(handle ended) {
    lock_take(&lock);
    struct session **link = find_session(ended), *session = *link;
    if (session)
        *link = session->next;
    free(session);
    lock_release(&lock);
}
