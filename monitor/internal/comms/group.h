/* Ordered sets of world ranks, stored once however many communicators have them. */
#ifndef GOMON_GROUP_H
#define GOMON_GROUP_H

#include "base.h"
#include "layout.h"

struct group {
    const struct group_record *record;
    uint32_t number;
    int size;
    uint64_t hash; /* of the members, so equal on every rank */
};

/* A group in the making. Starts zeroed. */
struct group_builder {
    struct span *spans;
    size_t count, capacity;
    bool failed;
};

/* Appends a world rank, or FOREIGN. */
void group_append(struct group_builder *builder, int rank);

/* Ends the builder. Like the next function, returns NULL when memory runs out. */
const struct group *group_finish(struct group_builder *builder);

/* Ranks 0 to size-1. */
const struct group *group_of_world(int size);

/* Walks through the members of a group. */
struct group_cursor {
    const struct span *span;
    int offset;
};

static inline struct group_cursor group_seek(const struct group *group, int rank) {
    return (struct group_cursor){group->record->spans, rank};
}

/* Returns the next member's world rank, or FOREIGN. There must be one. */
static inline int group_next(struct group_cursor *cursor) {
    for (; cursor->offset >= cursor->span->count; cursor->span++)
        cursor->offset -= cursor->span->count;
    return cursor->span->first + cursor->offset++ * cursor->span->step;
}

#endif
