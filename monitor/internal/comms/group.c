#include "group.h"

#include <stdlib.h>
#include <string.h>

#include "arena.h"
#include "map.h"

static struct map groups_by_hash = MAP_INIT;
static uint32_t group_count;

static bool extend(struct span *span, int rank) {
    if ((span->first == FOREIGN) != (rank == FOREIGN))
        return false;
    int step = rank - (span->first + (span->count - 1) * span->step);
    if (span->count > 1 && step != span->step)
        return false;
    span->step = step;
    span->count++;
    return true;
}

void group_append(struct group_builder *builder, int rank) {
    if (builder->failed || (builder->count > 0 && extend(&builder->spans[builder->count - 1], rank)))
        return;
    if (builder->count == builder->capacity) {
        builder->capacity = 2 * builder->capacity + 4;
        struct span *spans = realloc(builder->spans, builder->capacity * sizeof *spans);
        if ((builder->failed = !spans))
            return;
        builder->spans = spans;
    }
    builder->spans[builder->count++] = (struct span){rank, 1, 0};
}

static struct group *store(const struct span *spans, size_t count, struct group shape) {
    struct group *group = malloc(sizeof *group);
    struct group_record *record = group ? arena_append(RECORD_GROUP, sizeof *record + count * sizeof *spans) : NULL;
    if (!record) {
        free(group);
        return NULL;
    }
    record->span_count = count;
    memcpy(record->spans, spans, count * sizeof *spans);
    *group = (struct group){record, ++group_count, shape.size, shape.hash};
    map_put(&groups_by_hash, group->hash, (uintptr_t)group);
    return group;
}

static const struct group *intern(const struct span *spans, size_t count) {
    struct group shape = {0};
    for (const struct span *span = spans; span < spans + count; span++) {
        shape.size += span->count;
        shape.hash = hash_add(hash_add(hash_add(shape.hash, span->first), span->count), span->step);
    }
    shape.hash |= 1;
    arena_lock();
    struct group *group = (struct group *)map_get(&groups_by_hash, shape.hash);
    if (!group || group->record->span_count != count || memcmp(group->record->spans, spans, count * sizeof *spans))
        group = store(spans, count, shape);
    arena_unlock();
    return group;
}

const struct group *group_finish(struct group_builder *builder) {
    const struct group *group = builder->failed || !builder->count ? NULL : intern(builder->spans, builder->count);
    free(builder->spans);
    return group;
}

const struct group *group_of_world(int size) { return intern(&(struct span){0, size, size > 1}, 1); }
