/* The records that cells name as their communicator. */
#ifndef GOMON_COMM_RECORD_H
#define GOMON_COMM_RECORD_H

#include "group.h"

enum { WORLD_ID = 1 };

struct shape {
    const struct group *members, *remote; /* remote is NULL but for an intercommunicator */
    int rank;
};

INLINE const struct group *shape_peers(const struct shape *shape) { return shape->remote ? shape->remote : shape->members; }

/* An id that is neither 0 nor the world's. */
static inline uint64_t comm_derive_id(uint64_t from, uint64_t ordinal) {
    uint64_t id = hash_add(from, ordinal);
    return id > WORLD_ID ? id : id + 2;
}

/* Appends a record and sets its number, or returns NULL. It needs the arena's lock, and a shape that is never freed. */
struct comm_record *comm_record_add(uint64_t id, const struct shape *shape, uint32_t *number);

/* What is behind the number in a cell's key. The world's is the first. */
const struct comm_record *comm_record_by_number(uint32_t number);
const struct shape *comm_shape_by_number(uint32_t number);

/* The number of a record that only maps ranks, for the library's own traffic; 0 when memory runs out. */
uint32_t comm_rank_map(const struct group *peers);

#endif
