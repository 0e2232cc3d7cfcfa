/* Counts correctly with other PMPI tools, ahead of gomon in the symbol search order or behind it.
 *
 * A tool may change a call's communicator, and makes calls of its own. So gomon *announces* the application's call,
 * in a thread-local variable, before a tool gets it. When the tool passes the call on, the wrapper that sees the
 * same function with the same buffer *claims* the announcement and counts the call. */
#ifndef GOMON_TOOLS_H
#define GOMON_TOOLS_H

#include "caller.h"
#include "frame.h"

enum tool_ahead {
    NO_TOOL_AHEAD,
    ANNOUNCED_TOOL,   /* the application's calls reach it through gomon's thunks */
    UNANNOUNCED_TOOL, /* linked into the program or a module, so its own calls look like the application's */
};

extern HIDDEN _Atomic char tools_ahead[FUNCTION_COUNT];

/* Set once the Fortran bindings are loaded. Calls can then enter a tool by its Fortran names, unannounced. */
extern HIDDEN atomic_bool tools_have_fortran;

/* Set once a tool behind gomon is seen to give the program another MPI_COMM_WORLD. */
extern HIDDEN atomic_bool world_is_replaced;

struct announcement {
    enum function function;
    uintptr_t buffer;
    const void *caller;
};

/* The call that is passing through a tool. Its function is NO_FUNCTION if there is none. */
extern HIDDEN THREAD_LOCAL struct announcement announced;

/* Called by the thunk through which the application reaches a tool ahead of gomon. */
void tools_announce(enum function function, uintptr_t argument, const void *caller);

/* Drops an announcement that no wrapper has claimed, and reports the loss if it was traffic. Call before MPI_Finalize. */
void tools_drop_unclaimed(void);

COLD const void *tools_find_caller(enum entry entry, enum function function, uintptr_t buffer, const void *caller);

/* Returns the return address of the application's call, or NULL if the call is the library's, a tool's, or counted already.
 * Of the MPI_ names, only those that a library calls itself (ALSO_INTERNAL, as in ROMIO) are tested for coming from
 * the library, because an application's callback that ends in a tail call seems to come from there too. */
INLINE const void *application_caller(enum entry entry, enum function function, uintptr_t buffer, const void *caller) {
    if (unlikely(announced.function || tools_ahead[function]))
        return tools_find_caller(entry, function, buffer, caller);
    if (entry == PROFILING)
        return caller_at(caller) == CALLER_FORTRAN ? caller : NULL;
    return function_traits[function] & ALSO_INTERNAL && caller_at(caller) >= CALLER_LIBRARY ? NULL : caller;
}

/* A relay is a call that a wrapper announces and forwards to a tool behind gomon. */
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

/* Returns whether this wrapper is to count the call, with the application's arguments: false if an inner wrapper
 * has claimed it, or if a tool has replaced MPI_COMM_WORLD. */
INLINE bool relay_end(struct relay relay) { return likely(!relay.is_on) || relay_finish(relay); }

/* Whether no tool wraps the function. Only then may its calls take the fast path, which announces and claims nothing. */
INLINE bool is_free_of_tools(enum function function) {
    return !tools_ahead[function] && !is_relayed[PUBLIC][function] && !is_relayed[PROFILING][function];
}

#endif
