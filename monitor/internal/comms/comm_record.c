#include "comm_record.h"

#include <stdlib.h>
#include <string.h>

#include "arena.h"
#include "bounds.h"
#include "map.h"

/* All guarded by the arena's lock. */
static struct map rank_maps = MAP_INIT, shapes = MAP_INIT, records = MAP_INIT;
static uint32_t record_count;

const struct shape *comm_shape_by_number(uint32_t number) { return (const struct shape *)map_get(&shapes, number); }
const struct comm_record *comm_record_by_number(uint32_t number) { return (const struct comm_record *)map_get(&records, number); }

struct comm_record *comm_record_add(uint64_t id, const struct shape *shape, uint32_t *number) {
    /* Room in both maps comes first: a record cannot be taken back. */
    bool fits = map_put(&shapes, record_count + 1, (uintptr_t)shape) && map_put(&records, record_count + 1, true);
    struct comm_record *record = fits ? arena_append(RECORD_COMM, sizeof *record) : NULL;
    if (record) {
        map_put(&records, record_count + 1, (uintptr_t)record);
        record->id = id;
        record->members = shape->members->number;
        record->remote = shape->remote ? shape->remote->number : 0;
        *number = ++record_count;
    }
    return record;
}

bool comm_records_are_full(void) { return record_count - rank_maps.count >= MAX_COMMS; }

static uint32_t add_rank_map(const struct group *peers) {
    uint32_t number = 0;
    struct shape *shape = malloc(sizeof *shape);
    if (shape)
        *shape = (struct shape){.members = peers};
    if (shape && comm_record_add(0, shape, &number))
        map_put(&rank_maps, peers->number, number);
    else
        free(shape);
    return number;
}

uint32_t comm_rank_map(const struct group *peers) {
    arena_lock();
    /* The world's rank map always gets a record: it takes the traffic of the groups that get none. */
    bool has_room = rank_maps.count < MAX_COMMS || peers == comm_shape_by_number(WORLD_NUMBER)->members;
    const struct group *listed = has_room ? group_list(peers) : group_find(peers);
    uint32_t number = listed ? map_get(&rank_maps, listed->number) : 0;
    if (!number && listed && has_room)
        number = add_rank_map(listed);
    arena_unlock();
    return number;
}

uint32_t comm_shared_entry(void) {
    static struct shape shape;
    static uint32_t number;
    arena_lock();
    if (!number) {
        shape = *comm_shape_by_number(WORLD_NUMBER);
        struct comm_record *record = comm_record_add(SHARED_ID, &shape, &number);
        if (record)
            strcpy(record->name, "(other communicators)");
    }
    arena_unlock();
    return number;
}
