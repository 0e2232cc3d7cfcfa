/* What a rank knows of a communicator. */
#ifndef GOMON_COMM_H
#define GOMON_COMM_H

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

#endif
