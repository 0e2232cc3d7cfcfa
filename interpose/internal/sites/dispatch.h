/* What is to be done with a call that has reached a wrapper. */
#ifndef GOMON_DISPATCH_H
#define GOMON_DISPATCH_H

#include "caller.h"
#include "sites.h"

/* Where a call came from. An export leaves it here, so that it can hand the call on with a jump. */
struct origin {
    const void *caller, *stack;
    enum entry entry;
};

extern HIDDEN THREAD_LOCAL struct origin call_origin;

/* The same for a repeat that is to be clocked. */
extern HIDDEN THREAD_LOCAL union to_clock {
    const struct memo *memo;
    struct site *site;
} to_clock;

#define NOTE_ORIGIN(entry) (call_origin = (struct origin){CALLER, __builtin_dwarf_cfa(), entry})

INLINE struct site *origin_site(enum function function) {
    return site_recent_beyond_bindings(call_number(call_origin.entry, function), call_origin.caller, call_origin.stack);
}

/* The place in the application, or NULL if that takes a walk of the stack. */
INLINE const void *origin_caller(enum function function) {
    if (likely(!relaxed(sites_have_bindings)))
        return call_origin.caller;
    const struct site *site = origin_site(function);
    return site ? site->caller : NULL;
}

struct dispatch {
    enum entry entry;
    void *next;         /* NULL if the library lacks the function */
    bool is_handled;    /* or else it only passes through */
    const void *caller; /* in the application */
    struct site *site;  /* if the function is timed */
};

void dispatch_decide(struct dispatch *dispatch, enum function function, uintptr_t buffer);

#endif
