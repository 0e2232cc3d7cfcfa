/* Gives a communicator the same identity on all its members, without a message.
 *
 * Communicators with the same parent and members form a family. A new one takes
 * the lowest place in its family that no living one holds. Making and freeing
 * are collective, so every member picks the same place, and a loop that makes
 * and frees a communicator stays in one. */
#ifndef GOMON_IDENTITY_H
#define GOMON_IDENTITY_H

#include "group.h"

struct shape {
    const struct group *members, *remote; /* remote is NULL but for an intercommunicator */
    int rank;
};

/* A place in a family. It is never freed, so a stale pointer to it is harmless. */
struct comm {
    _Atomic uint32_t number; /* of the record that its traffic is booked to now */
    struct shape shape;
    void *_Atomic neighbors; /* a cache for its user; freed when the place is taken again */
    uint64_t id;
    int depth;
    struct family *family;
    size_t place;
    bool alive;
    struct alias *aliases, *alias;
    bool alias_is_new;
};

INLINE const struct group *shape_peers(const struct shape *shape) { return shape->remote ? shape->remote : shape->members; }
INLINE int comm_peer_count(const struct comm *comm) { return shape_peers(&comm->shape)->size; }

/* The shape behind the number in a cell's key. */
const struct shape *comm_shape_by_number(uint32_t number);

/* These return NULL or 0 when memory runs out. */
struct comm *comm_open_world(int rank, int size);
struct comm *comm_open(const struct comm *parent, struct shape shape);

/* The number of a record that only maps ranks, for the library's own traffic. */
uint32_t comm_rank_map(const struct group *peers);

void comm_name(struct comm *comm, const char *name);
void comm_close(struct comm *comm);

#endif
