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

timer timer_start_slowly(struct site *site, bool exactly);

/* The site must be timed. */
INLINE timer timer_start(struct site *site, bool exactly) {
    const struct clock_page *page = relaxed(clock_page);
    timer word = page->word;
    if (unlikely(exactly || site->threshold < (uint32_t)word))
        return timer_start_slowly(site, exactly);
    struct thread_record *thread = tally_shard.thread;
    thread->since = page->time;
    thread->site = site->number;
    return word;
}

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
