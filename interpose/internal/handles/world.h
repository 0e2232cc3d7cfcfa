/* The world's group, which MPI_COMM_WORLD or any open session can give. */
#ifndef GOMON_WORLD_H
#define GOMON_WORLD_H

#include "identity.h"
#include "library.h"
#include "phase.h"

extern HIDDEN struct comm *world;

/* True between MPI_Init and MPI_Finalize. */
extern HIDDEN atomic_bool world_initialized;

/* These are idempotent, since with another tool each call arrives twice. */
void world_add_session(handle session);
void world_demote_session(handle ending);
void world_remove_session(handle ended);

/* Whether MPI is initialized, or has a session. */
bool world_in_use(void);

/* This process's rank and the world's size; false if MPI is not in use. */
bool world_position(int *rank, int *size);

/* Returns an MPI group in world ranks, to be freed, or NULL. */
const struct group *world_translate(handle group);

/* Call after each collective. GOMON_EVERY ends a phase after a number of those on MPI_COMM_WORLD. */
INLINE void collective_done(const struct comm *comm) {
    if (unlikely(relaxed(phase_countdown)) && comm == world)
        phase_count_down();
}

#endif
