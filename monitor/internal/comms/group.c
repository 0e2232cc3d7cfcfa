#include "group.h"

#include <stdlib.h>
#include <string.h>

#include "arena.h"
#include "bounds.h"
#include "map.h"

/* All guarded by the arena's lock. */
static struct map groups_by_hash = MAP_INIT;
static uint32_t group_count;
static size_t listed_bytes;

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

static size_t size_of_record(size_t span_count) { return sizeof(struct group_record) + span_count * sizeof(struct span); }

/* The record of a group that is not listed follows the struct, in the same allocation. */
static struct group *make(const struct span *spans, size_t count, bool is_listed) {
    struct group *group = calloc(1, sizeof *group + count * sizeof *group->starts + (is_listed ? 0 : size_of_record(count)));
    struct group_record *record = !group ? NULL : is_listed ? arena_append(RECORD_GROUP, size_of_record(count)) : (void *)&group->starts[count];
    if (!record) {
        free(group);
        return NULL;
    }
    record->span_count = count;
    memcpy(record->spans, spans, count * sizeof *spans);
    group->record = record;
    for (size_t i = 0; i < count; i++) {
        group->starts[i] = group->size;
        group->size += spans[i].count;
        group->has_foreign |= spans[i].first == FOREIGN;
        group->hash = hash_add(hash_add(hash_add(group->hash, spans[i].first), spans[i].count), spans[i].step);
    }
    group->hash |= 1;
    return group;
}

const struct group *group_finish(struct group_builder *builder) {
    const struct group *group = builder->failed || !builder->count ? NULL : make(builder->spans, builder->count, false);
    free(builder->spans);
    return group;
}

const struct group *group_of_world(int size) { return make(&(struct span){0, size, size > 1}, 1, false); }

const struct group *group_copy(const struct group *group) {
    return group->number ? group : make(group->record->spans, group->record->span_count, false);
}

void group_free(const struct group *group) {
    if (group && !group->number)
        free((void *)group);
}

const struct group *group_find(const struct group *group) {
    const struct group *listed = group->number ? group : (const struct group *)map_get(&groups_by_hash, group->hash);
    size_t count = group->record->span_count;
    return listed && listed->record->span_count == count && !memcmp(listed->record->spans, group->record->spans, count * sizeof(struct span)) ? listed : NULL;
}

const struct group *group_list(const struct group *group) {
    const struct group *known = group_find(group);
    if (known || listed_bytes >= MAX_GROUP_BYTES)
        return known;
    struct group *listed = make(group->record->spans, group->record->span_count, true);
    if (listed) {
        listed->number = ++group_count;
        listed_bytes += listed->record->record.size;
        map_put(&groups_by_hash, listed->hash, (uintptr_t)listed);
    }
    return listed;
}

struct group_cursor group_seek(const struct group *group, int rank) {
    size_t low = 0;
    for (size_t high = group->record->span_count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(group->starts[middle] <= rank ? &low : &high) = middle;
    }
    return (struct group_cursor){&group->record->spans[low], rank - group->starts[low]};
}
