/* Sums of the live counters, for a program that reads them as it runs. */
#ifndef GOMON_QUERY_H
#define GOMON_QUERY_H

#include "identity.h"
#include "tally.h"

/* Fills in the traffic with each peer of the communicator, whichever
 * communicator carried it. False when memory runs out. */
bool query_peers(const struct comm *comm, unsigned kinds, volume *totals);

/* This rank's calls of a class of collectives on the communicator, and their bytes.
 * False if some may have gone to the shared entry (overflow.h). */
bool query_class(const struct comm *comm, unsigned kinds, volume *total);

#endif
