#include "comm_record.h"

#include <stdlib.h>

#include "arena.h"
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

uint32_t comm_rank_map(const struct group *peers) {
    arena_lock();
    uint32_t number = map_get(&rank_maps, peers->number);
    struct shape *shape = number ? NULL : malloc(sizeof *shape);
    if (shape) {
        *shape = (struct shape){.members = peers};
        if (comm_record_add(0, shape, &number))
            map_put(&rank_maps, peers->number, number);
    }
    arena_unlock();
    return number;
}
