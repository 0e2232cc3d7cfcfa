/* Gives a communicator the same identity on all its members, without a message.
 *
 * Communicators with the same parent and members form a family. A new one takes
 * the lowest place in its family that no living one holds. Making and freeing
 * are collective, so every member picks the same place, and a loop that makes
 * and frees a communicator stays in one.
 *
 * Once the records are full no place is added, and a communicator that would need one is unlisted. */
#ifndef GOMON_IDENTITY_H
#define GOMON_IDENTITY_H

#include "comm.h"

/* These return NULL when memory runs out. The groups stay the caller's. */
struct comm *comm_open_world(int rank, int size);
struct comm *comm_open(const struct comm *parent, struct shape shape);

void comm_name(struct comm *comm, const char *name);
void comm_close(struct comm *comm);

#endif
