/* A plan lists the cells and bytes of a persistent request. It is made with the request, and counted at each MPI_Start. */
#ifndef GOMON_PLAN_H
#define GOMON_PLAN_H

#include "identity.h"

struct plan;

/* comm is the communicator of a collective, and NULL for any other request.
 * Returns NULL, and marks the profile as lossy, when memory runs out. */
struct plan *plan_new(const struct comm *comm);

void plan_add(struct plan *plan, union cell_key key, uint64_t bytes);

/* Hands the plan over to the request that has just been made. */
void plan_keep(struct plan *plan, const void *request);

#endif
