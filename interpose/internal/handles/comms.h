/* Maps the handles of communicators and windows to their identities: gomon's own struct comm (comm.h). */
#ifndef GOMON_COMMS_H
#define GOMON_COMMS_H

#include "identity.h"
#include "library.h"
#include "map.h"

extern HIDDEN struct map comms_by_handle, comms_by_window;

void comm_remember(handle comm, struct comm *identity);

/* These ask MPI about a valid handle whose creation gomon did not see, such as MPI_COMM_SELF.
 * They return NULL, and mark the profile as lossy, when memory runs out. */
COLD struct comm *comm_discover(handle comm);
COLD struct comm *window_discover(handle window);

/* The identity of a valid communicator. */
static inline struct comm *comm_find(handle comm) {
    struct comm *known = (struct comm *)map_get(&comms_by_handle, comm & mpi.mask);
    return known ? known : comm_discover(comm & mpi.mask);
}

#endif
