/* Times calls for a few nanoseconds each.
 *
 * A site with credit is timed exactly. That costs one credit and earns one for every 2 µs, so
 * exact timing takes about 1% of what it measures. Any other call only looks whether the keeper's clock
 * has ticked, and then takes the whole tick for its own, which is right on average, and gets new credit.
 * Which of the two it will be is settled before the call, or the sum would be biased. */
#ifndef GOMON_TIMER_H
#define GOMON_TIMER_H

#include "clock.h"
#include "tally.h"

/* A site's threshold. The low half of the clock's word is above the first always, and above
 * the second only when the clock has stopped, so one comparison tests for both. */
enum { HAS_CREDIT = 0, HAS_NO_CREDIT = CLOCK_STOPPED - 1 };

/* The clock's word, or one of these bits with the time at the start. */
typedef uint64_t timer;
#define TIMER_EXACT (UINT64_C(1) << 63)
#define TIMER_COARSE (UINT64_C(1) << 62)

INLINE bool timer_is_exact(timer started) { return started & TIMER_EXACT; }
INLINE int64_t timer_began(timer started) { return started & (TIMER_COARSE - 1); }

/* Prepares a site whose number is set; it stays untimed when memory runs out. */
void timer_equip(struct site *site);

INLINE void timer_unequip(struct site *site) {
    site->thread = NULL;
    site->threshold = HAS_CREDIT;
}

/* Whether a call can be timed by the clock's word alone, which it then sets. Never for a site that is not timed. */
INLINE bool timer_is_quick(const struct site *site, timer *word) {
    *word = relaxed(clock_page)->word;
    if (*word >= TIMER_COARSE)
        __builtin_unreachable();
    return likely(site->threshold >= (uint32_t)*word);
}

INLINE void timer_start_quickly(const struct site *site) {
    struct thread_record *thread = site->thread;
    thread->since = relaxed(clock_page)->time;
    thread->site = site->number;
}

/* For any site that is timed. */
timer timer_start(struct site *site, bool exactly);

/* Returns whether there is anything to book. */
INLINE bool timer_stop(timer started) {
    tally_shard.thread->site = 0;
    return unlikely(relaxed(clock_page)->word != started);
}

struct measurement {
    int64_t time;
    int64_t ticked; /* what the clock's ticks alone give */
};

struct measurement timer_book(struct site *site, timer started);

/* Takes credit for work that gomon did in a call. */
void timer_charge(struct site *site, int credit);

#endif
