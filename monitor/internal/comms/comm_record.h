/* The records that cells name as their communicator. */
#ifndef GOMON_COMM_RECORD_H
#define GOMON_COMM_RECORD_H

#include "group.h"

/* A communicator's groups, and this process's rank in it. */
struct shape {
    const struct group *members, *remote; /* remote is NULL but for an intercommunicator */
    int rank;
};

INLINE const struct group *shape_peers(const struct shape *shape) { return shape->remote ? shape->remote : shape->members; }

static inline void shape_free(struct shape shape) {
    group_free(shape.members);
    group_free(shape.remote);
}

/* The ranks, in the peer group, that the peer of a cell stands for. With PEER_ALL they can include this rank. */
struct range {
    int from, to;
};

static inline struct range shape_range(const struct shape *shape, int peer) {
    if (peer == PEER_ALL || peer == PEER_HIGHER)
        return (struct range){peer == PEER_ALL ? 0 : shape->rank + 1, shape_peers(shape)->size};
    return (struct range){peer, peer < 0 ? peer : peer + 1};
}

/* Hashes two numbers to an id that is none of 0, WORLD_ID and SHARED_ID. */
static inline uint64_t comm_derive_id(uint64_t from, uint64_t ordinal) {
    uint64_t id = hash_add(from, ordinal);
    return id > SHARED_ID ? id : id + SHARED_ID + 1;
}

/* Appends a record and sets its number, or returns NULL. It needs the arena's lock, and a shape of listed groups that is never freed. */
struct comm_record *comm_record_add(uint64_t id, const struct shape *shape, uint32_t *number);

/* Whether MAX_COMMS communicators have records. It needs the arena's lock. */
bool comm_records_are_full(void);

/* These take the communicator's number from a cell's key. */
const struct comm_record *comm_record_by_number(uint32_t number);
const struct shape *comm_shape_by_number(uint32_t number);

/* The number of a record that only maps ranks, for the library's own traffic; 0 if there is no room. */
uint32_t comm_rank_map(const struct group *peers);

/* The number of the entry that communicators share past the limits; 0 when memory runs out. It has the world's ranks. */
uint32_t comm_shared_entry(void);

#endif
