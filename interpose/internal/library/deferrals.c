#include "deferrals.h"

#include "functions_gen.h"
#include "thunks.h"

enum { RESERVED = 128 };
_Static_assert(FUNCTION_COUNT < THUNK_COUNT / 2, "announcements leave enough thunks for deferrals");

static struct deferral deferrals[THUNK_COUNT];

/* A thunk is in use while its slot points to it, and for ever if the program may have copied its address from the slot. */
static bool is_needed(size_t thunk) {
    const struct slot *slot = &deferrals[thunk].slot;
    return slot->holder && (!slot->is_for_calls || (object_at(slot->address) == slot->holder && *slot->address == thunk_address(thunk)));
}

/* Thunks are reused round-robin, so a thread that has just entered one has long left it by the time of its reuse.
 * Only a few are tried, so that a full table does not slow every load. */
void *deferral_add(struct deferral deferral, bool may_use_reserve) {
    enum { ROTATING = THUNK_COUNT - RESERVED - FUNCTION_COUNT, TRIES = 8 };
    static size_t turn;
    for (size_t i = 0; i < TRIES + (may_use_reserve ? RESERVED : 0); i++) {
        size_t thunk = i < TRIES ? FUNCTION_COUNT + turn++ % ROTATING : THUNK_COUNT - 1 - (i - TRIES);
        if (!is_needed(thunk)) {
            deferrals[thunk] = deferral;
            return thunk_address(thunk);
        }
    }
    return NULL;
}

const struct deferral *deferral_of(size_t thunk) { return &deferrals[thunk]; }
