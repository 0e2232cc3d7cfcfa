/* Gives a communicator the same identity on all its members, without a message.
 *
 * Communicators with the same parent and members form a family. A new one takes
 * the lowest place in its family that no living one holds. Making and freeing
 * are collective, so every member picks the same place, and a loop that makes
 * and frees a communicator stays in one.
 *
 * Once the records are full no place is added, and a communicator that would need one is unlisted. */
#ifndef GOMON_IDENTITY_H
#define GOMON_IDENTITY_H

#include "alias.h"

/* A place in a family, or an unlisted communicator. It is never freed, so a stale pointer to it is harmless. */
struct comm {
    _Atomic uint32_t number; /* of the record that its traffic is booked to now */
    struct shape shape;
    void *_Atomic neighbors; /* a cache for its user; freed when the place is taken again */
    uint64_t collectives, next_sampled; /* of the blocking ones; for its user too */
    struct comm_state_record *state;    /* NULL where time is not measured */
    uint64_t id;
    int depth;
    struct family *family; /* NULL if it is unlisted */
    size_t place;
    bool alive;
    struct aliases aliases;
};

INLINE int comm_peer_count(const struct comm *comm) { return shape_peers(&comm->shape)->size; }

/* These return NULL when memory runs out. The groups stay the caller's. */
struct comm *comm_open_world(int rank, int size);
struct comm *comm_open(const struct comm *parent, struct shape shape);

void comm_name(struct comm *comm, const char *name);
void comm_close(struct comm *comm);

#endif
