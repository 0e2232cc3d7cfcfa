/* One counted call, from its wrapper to its cells. */
#ifndef GOMON_CALL_H
#define GOMON_CALL_H

#include "caller.h"
#include "comms.h"
#include "plan.h"
#include "run.h"
#include "tally.h"
#include "world.h"

struct call {
    enum function function, outer;
    handle handle; /* the communicator or window */
    struct comm *comm;
    struct plan *plan; /* for a persistent request: what each start will count */
};

/* Like type_peek, this looks the handle up before the call and without MPI. */
INLINE struct call call_begin(enum function function, struct map *handles, handle key) {
    key &= mpi.mask;
    return (struct call){function, function_enter(function), key, (struct comm *)map_get(handles, key), NULL};
}

/* Returns whether the call is to be counted. */
INLINE bool call_end(struct call *call, int error, struct comm *(*discover)(handle)) {
    current_function = call->outer;
    return likely(!error) && (likely(call->comm) || (call->comm = discover(call->handle)));
}

INLINE void call_count(const struct call *call, union cell_key key, uint64_t bytes) {
    if (call->plan)
        plan_add(call->plan, key, bytes);
    else
        tally(key, bytes);
}

/* Counts a message to or from a peer of the call's communicator. */
INLINE void call_message(const struct call *call, enum cell_kind kind, int peer, uint64_t bytes) {
    call_count(call, cell_key(relaxed(call->comm->number), peer, call->function, kind, bytes), bytes);
}

#endif
