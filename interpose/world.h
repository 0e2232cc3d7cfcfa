/* MPI_COMM_WORLD and MPI sessions: what keeps MPI, and so the monitor, running. */
#ifndef GOMON_WORLD_H
#define GOMON_WORLD_H

#include "identity.h"
#include "library.h"
#include "phase.h"

extern HIDDEN struct comm *world;

/* Returns an MPI group in world ranks, or NULL. */
const struct group *world_translate(handle group);

/* Follows each collective, for GOMON_EVERY. */
INLINE void collective_done(const struct comm *comm) {
    if (unlikely(relaxed(phase_countdown)) && comm == world)
        phase_count_down();
}

#endif
