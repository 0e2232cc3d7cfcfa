#ifndef COLLECTIVES_H
#define COLLECTIVES_H

#include "operation.h"

/* Makes the call in the form that op asks for. */
#define COLLECTIVE(Name, Iname, ...)                                                                                   \
    (op->mode == BLOCKING ? SIZED(op->large, MPI_##Name, __VA_ARGS__, op->entry.comm.handle)                           \
     : op->mode == NONBLOCKING                                                                                         \
         ? SIZED(op->large, MPI_##Iname, __VA_ARGS__, op->entry.comm.handle, &op->request)                             \
         : SIZED(op->large, INIT(Name), __VA_ARGS__, op->entry.comm.handle, MPI_INFO_NULL, &op->request))

/* Books a collective's message, unless the peer is this rank. */
void book_peer(struct entry *entry, bool incoming, int peer, int bytes);

/* A barrier, booked. */
void synchronize(const struct comm *comm);

#endif
