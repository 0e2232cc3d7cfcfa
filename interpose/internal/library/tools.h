/* Other tools between the application and the library.
 *
 * A tool may change a call's communicator, and makes calls of its own. So the application's
 * call is *announced* before a tool gets it, and is counted where it comes out again: by the
 * wrapper that sees the same function with the same buffer, and *claims* it. */
#ifndef GOMON_TOOLS_H
#define GOMON_TOOLS_H

#include "caller.h"
#include "frame.h"

enum tool_ahead {
    NO_TOOL_AHEAD,
    ANNOUNCED_TOOL,   /* the application's calls reach it through gomon's thunks */
    UNANNOUNCED_TOOL, /* it is part of the program or of a module, so its own calls look like the application's */
};

extern HIDDEN _Atomic char tools_ahead[FUNCTION_COUNT];

/* Set once the Fortran bindings are loaded. A tool has Fortran names of its own, whose calls nobody announces. */
extern HIDDEN atomic_bool tools_have_fortran;

/* Set once a tool behind gomon is seen to give the program another MPI_COMM_WORLD. */
extern HIDDEN atomic_bool world_is_replaced;

struct announcement {
    enum function function;
    uintptr_t buffer;
    const void *caller;
};

/* The call that is on its way through a tool, if its function is not NO_FUNCTION. */
extern HIDDEN THREAD_LOCAL struct announcement announced;

/* For a thunk before a tool ahead of gomon. */
void tools_announce(enum function function, uintptr_t argument, const void *caller);

/* For the end of MPI: notes a last call that never came out. */
void tools_drop_unclaimed(void);

COLD const void *tools_find_caller(enum entry entry, enum function function, uintptr_t buffer, const void *caller);

/* Returns the place in the application that a call is made for, or NULL if it is not the application's or has been seen.
 * ROMIO calls a few functions by their MPI_ names. They alone are tested for that, because a
 * callback that ends in a tail call seems to come from the library too. */
INLINE const void *application_caller(enum entry entry, enum function function, uintptr_t buffer, const void *caller) {
    if (unlikely(announced.function || tools_ahead[function]))
        return tools_find_caller(entry, function, buffer, caller);
    if (entry == PROFILING)
        return caller_at(caller) == CALLER_FORTRAN ? caller : NULL;
    return function_traits[function] & ALSO_INTERNAL && caller_at(caller) >= CALLER_LIBRARY ? NULL : caller;
}

/* A call that is handed to a tool behind gomon. */
struct relay {
    bool is_on;
    struct announcement outer;
};

INLINE struct relay relay_begin(enum entry entry, enum function function, uintptr_t buffer, const void *caller) {
    if (likely(!is_relayed[entry][function]))
        return (struct relay){0};
    struct relay relay = {true, announced};
    announced = (struct announcement){function, buffer, caller};
    return relay;
}

COLD bool relay_finish(struct relay relay);

/* Returns whether the call is still to be counted, with the arguments that the application gave. */
INLINE bool relay_end(struct relay relay) { return likely(!relay.is_on) || relay_finish(relay); }

/* Whether a repeat of the call can do without all this. */
INLINE bool is_free_of_tools(enum function function) {
    return !tools_ahead[function] && !is_relayed[PUBLIC][function] && !is_relayed[PROFILING][function];
}

#endif
