/* An *unlisted* communicator is one past the limit. It has no record, and takes memory only while it lives.
 * Its number has UNLISTED_BIT, so no cell matches it and all its traffic goes to overflow_count. */
#ifndef GOMON_UNLISTED_H
#define GOMON_UNLISTED_H

#include "comm.h"

/* Copies the groups. Returns NULL when memory runs out. */
struct comm *unlisted_open(struct shape shape, int depth);

/* These take the number of any communicator, and do nothing to one that is listed. */
void unlisted_close(uint32_t number);

/* Returns a communicator's shape, which stays valid until comm_release, or NULL if the communicator is gone. */
const struct shape *comm_hold(uint32_t number);
void comm_release(uint32_t number);

#endif
