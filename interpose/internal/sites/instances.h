/* An instance is one execution of a blocking collective. Finding who came late takes every member's start and duration,
 * so all members sample the same instances, by sequence number alone: the first few, and then ever fewer. */
#ifndef GOMON_INSTANCES_H
#define GOMON_INSTANCES_H

#include "identity.h"
#include "sites.h"

uint64_t instance_choose_next(struct comm *comm);

/* Counts a blocking collective. Returns its sequence number if it is to be sampled, or else 0. No lock: MPI
 * lets only one thread at a time into a communicator's collectives. */
INLINE uint64_t instance_begin(struct comm *comm) {
    return likely(comm) && unlikely(++comm->collectives >= comm->next_sampled) ? instance_choose_next(comm) : 0;
}

INLINE bool instance_is_due(const struct comm *comm) { return unlikely(comm->collectives + 1 >= comm->next_sampled); }

void instance_keep(const struct comm *comm, uint64_t number, const struct site *site, struct timer started, int64_t time);

#endif
