/* What a rank knows of a communicator. */
#ifndef GOMON_COMM_H
#define GOMON_COMM_H

#include "alias.h"

/* A slot of a family (identity.h), or an unlisted communicator. It is never freed, so a stale pointer to it is harmless. */
struct comm {
    _Atomic uint32_t number; /* of the record that its cells name now, which depends on its name */
    struct shape shape;
    void *_Atomic neighbors; /* interpose's cache of the topology; freed when the slot is reused */
    uint64_t collectives, next_sampled; /* for interpose: the blocking collectives so far, and the number of the next to sample */
    struct comm_state_record *state;    /* NULL where time is not measured */
    uint64_t id;
    int depth; /* how many ancestors it has, up to a limit */
    struct family *family; /* NULL if it is unlisted */
    size_t slot;
    bool alive;
    struct aliases aliases;
};

INLINE int comm_peer_count(const struct comm *comm) { return shape_peers(&comm->shape)->size; }

#endif
