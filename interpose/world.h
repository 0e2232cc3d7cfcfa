/* MPI_COMM_WORLD and MPI sessions: what keeps MPI, and so the monitor, running. */
#ifndef GOMON_WORLD_H
#define GOMON_WORLD_H

#include "identity.h"
#include "library.h"

extern HIDDEN struct comm *world;

/* Returns an MPI group in world ranks, or NULL. It frees the MPI group. */
const struct group *world_translate(handle group);

#endif
