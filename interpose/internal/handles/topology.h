/* The neighbours that neighbour collectives talk to. */
#ifndef GOMON_TOPOLOGY_H
#define GOMON_TOPOLOGY_H

#include "identity.h"
#include "library.h"

struct neighbors {
    int in_degree, out_degree;
    int destinations[]; /* in the order of the send buffer; negative for MPI_PROC_NULL */
};

/* Asks MPI. Returns a list to free, or NULL. */
struct neighbors *topology_query(handle comm);

/* The same, kept with the communicator's identity. */
const struct neighbors *topology_neighbors(struct comm *identity, handle comm);

#endif
