/* The places that call MPI. A thread remembers all that a wrapper has worked out about one, so
 * that the next call from there takes one lookup. */
#ifndef GOMON_SITES_H
#define GOMON_SITES_H

#include "library.h"
#include "memo.h"
#include "timer.h"

INLINE unsigned call_number(enum entry entry, enum function function) {
    _Static_assert(2 * FUNCTION_COUNT <= MEMO_CALLS, "a stamp tells all calls apart");
    return 2 * function + entry;
}

INLINE bool is_ending(enum function function) { return function == FN_Finalize || function == FN_Session_finalize; }

INLINE struct site **site_slot(unsigned call, const void *caller) {
    return &tally_shard.recent_sites[((uint32_t)(uintptr_t)caller + call * 0x01000193u) * 0x9e3779b1u >> (32 - SITE_BITS)];
}

/* The site, if this thread has lately seen the application make the call from there, with no tool in the way. */
INLINE struct site *site_recent(unsigned call, const void *caller) {
    struct site *site = *site_slot(call, caller);
    return likely(site && site->caller == caller && site->stamp == relaxed(site_epoch) + call) ? site : NULL;
}

/* The same, for a call that may have come through the Fortran bindings. */
struct site *site_recent_beyond_bindings(unsigned call, const void *caller, const void *stack);

/* Set once a call has come through them. */
extern HIDDEN atomic_bool sites_have_bindings;

/* Never NULL: for no caller, or when memory runs out, it is a site that is not timed. */
struct site *site_learn(enum entry entry, enum function function, const void *caller, void *next);

/* Tells the compiler what holds for a site whose call is a repeat. */
INLINE void site_assume_timed(const struct site *site) {
    if (!site->is_timed)
        __builtin_unreachable();
}

/* Counts a call that leaves no traffic in a cell. */
INLINE void site_count(const struct site *site, uint64_t bytes) {
    if (likely(site->is_timed))
        cell_add(site->calls, bytes);
}

/* timer_book, which also samples the stack. */
int64_t site_add_time(struct site *site, struct timer started);

/* Timing for any site. The second returns the ns that were booked, as site_add_time does. */
struct timer site_enter(struct site *site, bool must_clock);
int64_t site_leave(struct site *site, struct timer started);

#endif
