/* Communicators past the limit. They have no record, and take memory only while they live.
 * The number of each has UNLISTED_BIT, so no cell matches it and all its traffic goes to overflow_count. */
#ifndef GOMON_UNLISTED_H
#define GOMON_UNLISTED_H

#include "comm.h"

/* Copies the groups. Returns NULL when memory runs out. */
struct comm *unlisted_open(struct shape shape, int depth);

/* These take the number of any communicator, and do nothing to one that is listed. */
void unlisted_close(uint32_t number);

/* Keeps the shape until a release, or returns NULL if it has gone. */
const struct shape *comm_hold(uint32_t number);
void comm_release(uint32_t number);

#endif
