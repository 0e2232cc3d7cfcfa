/* Decides which calls are clocked: all, for as long as that has cost the thread at most 1% of its wall time.
 * Beyond that budget each site clocks calls at random, and the busiest sites the fewest. */
#ifndef GOMON_SAMPLING_H
#define GOMON_SAMPLING_H

#include "shard.h"
#include "stopwatch.h"

/* The wall time that pays for one clocked call: 100 times its two readings and its bookkeeping. */
INLINE int64_t sampling_price(void) { return 100 * (2 * stopwatch_cost + 35); }

/* Takes the price of some clocked calls from the thread's budget. */
INLINE void sampling_charge(int calls) { tally_shard.paid_until += calls * sampling_price(); }

/* Call once for each new thread. */
void sampling_open_budget(void);

INLINE void sampling_clock_next(struct site *site) {
    site->skip = site->drawn = 0;
    site->range = 1;
}

/* How many calls a sample stands for: the inverse of its chance to be chosen, given that the calls before it were skipped. */
INLINE int sampling_weight(const struct site *site) { return site->range - site->drawn; }

/* For a thread beyond its budget: draws how many of the site's calls pass before the next is clocked. */
void sampling_draw(struct site *site, int64_t time);

#endif
