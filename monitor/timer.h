/* Times calls. A thread within its budget (sampling.h) clocks each one, with two readings of the stopwatch.
 *
 * A thread beyond it adds up two estimates. The calls that it clocks stand for all, up to SHORT_CALL each.
 * What calls take beyond that is found by the keeper's ticks (ticks.h). Whether a call is clocked is
 * settled before the call, or the sum would be biased. */
#ifndef GOMON_TIMER_H
#define GOMON_TIMER_H

#include "clock.h"
#include "tally.h"

struct timer {
    /* The stopwatch at the call's start, less all that the thread had booked by then.
     * So what the calls of a callback book is not booked again. */
    int64_t began;
    int weight; /* how many calls it stands for, or one of these: */
};
enum { NOT_CLOCKED = 0, NOT_TIMED = -1 };

INLINE bool timer_is_clocked(struct timer started) { return started.weight > 0; }

/* The start of the part of a clocked call that is not booked yet. */
INLINE int64_t timer_began(struct timer started) { return started.began + tally_shard.booked; }

/* Prepares a site whose number is set; it stays untimed when memory runs out. */
void timer_equip(struct site *site);

INLINE void timer_unequip(struct site *site) {
    site->is_timed = false;
    site->skip = 0;
}

/* False while a thread samples and the keeper has neither ticked nor died. A call that was not clocked then has nothing to book. */
INLINE bool timer_has_news(void) { return unlikely(tally_shard.clock_word != keepers_clock.page.word); }

/* Whether a call goes without being clocked; if so, it is counted off. True only for a site that is timed. */
INLINE bool timer_skips(struct site *site) { return !timer_has_news() && likely(--site->skip >= 0); }

/* Starts to clock a call of a timed site, before it is entered. */
struct timer timer_start(struct site *site);

/* Leaves out of a clocked call what gomon has done since it started. */
void timer_restart(void);

/* Every call of a timed site lies between these. */
INLINE void timer_enter(struct thread_record *thread, const struct site *site) {
    thread->last = site->mark;
    thread->site = site->number;
}
INLINE void timer_leave(struct thread_record *thread) { thread->site = 0; }

/* Follows a call that was clocked or has news. Returns the ns that it added to the site's time. */
int64_t timer_book(struct site *site, struct timer started);

/* Gives the open call news, and has the thread's next call clocked. */
void timer_interrupt(void);

/* Until it is unpinned, the open call is open again after each call of a callback. */
void timer_pin(void);
void timer_unpin(void);

#endif
