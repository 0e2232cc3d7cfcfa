/* Slots whose target is not settled until their first call, each with a thunk of its own.
 * The first FUNCTION_COUNT thunks are left for other use. All here needs the objects held. */
#ifndef GOMON_DEFERRALS_H
#define GOMON_DEFERRALS_H

#include "slots.h"

struct deferral {
    struct slot slot;
    void *target; /* the slot's value before, if it is unbound */
};

/* Returns the thunk, or NULL if none is left. The last few are kept for slots that are urgent. */
void *deferral_add(struct deferral deferral, bool may_use_reserve);

const struct deferral *deferral_of(size_t thunk);

#endif
