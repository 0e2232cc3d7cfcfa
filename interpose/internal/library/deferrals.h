/* Slots that are bound at their first call, and until then point to a thunk of their own.
 * The first FUNCTION_COUNT thunks announce calls to tools (rebind.c) and are not used here. Call inside objects_hold. */
#ifndef GOMON_DEFERRALS_H
#define GOMON_DEFERRALS_H

#include "slots.h"

struct deferral {
    struct slot slot;
    void *target; /* for an unbound slot, its address in the PLT */
};

/* Returns the slot's thunk, or NULL if none is free. The reserve is for the functions that initialize MPI. */
void *deferral_add(struct deferral deferral, bool may_use_reserve);

const struct deferral *deferral_of(size_t thunk);

#endif
