/* Ordered sets of world ranks. A *listed* group has a record in the arena, which all its communicators share, and is never freed. */
#ifndef GOMON_GROUP_H
#define GOMON_GROUP_H

#include "base.h"
#include "layout.h"

struct group {
    const struct group_record *record;
    uint32_t number; /* 0 unless it is listed */
    int size;
    bool has_foreign;
    uint64_t hash; /* of the members, so equal on every rank */
    int starts[];  /* the rank at which each span begins */
};

/* A group in the making. Starts zeroed. */
struct group_builder {
    struct span *spans;
    size_t count, capacity;
    bool failed;
};

/* Appends a world rank, or FOREIGN. */
void group_append(struct group_builder *builder, int rank);

/* Ends the builder. Like the next two functions, returns a group to free, or NULL when memory runs out. */
const struct group *group_finish(struct group_builder *builder);

/* Ranks 0 to size-1. */
const struct group *group_of_world(int size);

const struct group *group_copy(const struct group *group);
void group_free(const struct group *group);

/* These return the listed group with the same members, or NULL. The second lists it if there is room.
 * They need the arena's lock. */
const struct group *group_find(const struct group *group);
const struct group *group_list(const struct group *group);

/* Walks through the members of a group. */
struct group_cursor {
    const struct span *span;
    int offset;
};

struct group_cursor group_seek(const struct group *group, int rank);

/* Returns the next member's world rank, or FOREIGN. There must be one. */
static inline int group_next(struct group_cursor *cursor) {
    for (; cursor->offset >= cursor->span->count; cursor->span++)
        cursor->offset -= cursor->span->count;
    return cursor->span->first + cursor->offset++ * cursor->span->step;
}

#endif
