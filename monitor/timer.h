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

/* How a call is timed: by the ticks, or one of the two bits with the time at its start, less all
 * that the thread had booked by then. So what the calls of a callback book is not booked again. */
typedef uint64_t timer;
#define TIMER_TICKS UINT64_C(1)
#define TIMER_EXACT (UINT64_C(1) << 63)
#define TIMER_COARSE (UINT64_C(1) << 62)

INLINE bool timer_is_exact(timer started) { return started & TIMER_EXACT; }

/* The start of the part of a call that is not booked yet. */
INLINE int64_t timer_began(timer started) { return (started + tally_shard.booked) % TIMER_COARSE; }

/* Prepares a site whose number is set; it stays untimed when memory runs out. */
void timer_equip(struct site *site);

INLINE void timer_unequip(struct site *site) {
    site->is_timed = false;
    site->armed = DISARMED;
}

/* For any site that is timed. If it goes by the ticks, that arms it until the next. */
timer timer_start(struct site *site, bool exactly);

/* Before a call, whether it can do without timer_start; after it, whether there is nothing to book.
 * The clock's word also changes when the keeper dies. */
INLINE bool timer_is_armed(const struct site *site) { return likely(site->armed == keepers_clock.page.word); }

/* All that an armed site needs around a call. */
INLINE void timer_enter(const struct site *site) {
    struct thread_record *thread = tally_shard.thread;
    thread->last = site->mark;
    thread->site = site->number;
}
INLINE void timer_leave(struct thread_record *thread) { thread->site = 0; }

struct measurement {
    int64_t time;
    int64_t ticked; /* what the clock's ticks alone give */
};

struct measurement timer_book(struct site *site, timer started);

/* Until it is unpinned, the open call is open again after each call of a callback. */
void timer_pin(void);
void timer_unpin(void);

/* Takes credit for work that gomon did in a call. */
void timer_charge(struct site *site, int credit);

#endif
