/* The neighbours that neighbour collectives talk to. */
#ifndef GOMON_TOPOLOGY_H
#define GOMON_TOPOLOGY_H

#include "identity.h"
#include "library.h"

struct neighbors {
    int out_degree;
    int destinations[]; /* in the order of the send buffer; negative for MPI_PROC_NULL */
};

/* Asks MPI the first time, and caches the list in the identity. NULL when memory runs out. */
const struct neighbors *topology_neighbors(struct comm *identity, handle comm);

#endif
