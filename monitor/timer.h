/* Measures the time that a thread spends in MPI calls. To *clock* a call is to read the stopwatch before and after it.
 *
 * A thread within its budget (sampling.h) clocks every call. Beyond the budget it samples, and adds up two
 * estimates: the clocked calls stand for all calls, up to SHORT_CALL each, and the keeper's ticks (ticks.h)
 * find what calls take beyond that. Whether a call is clocked is decided before it, or the sum would be biased. */
#ifndef GOMON_TIMER_H
#define GOMON_TIMER_H

#include "clock.h"
#include "tally.h"

struct timer {
    /* The call's start, less all the time that the thread had recorded by then. So the time of
     * nested calls, which a callback makes from within this one, is not recorded twice. */
    int64_t began;
    int weight; /* how many calls this one stands for, or one of these: */
};
enum { NOT_CLOCKED = 0, NOT_TIMED = -1 };

INLINE bool timer_is_clocked(struct timer started) { return started.weight > 0; }

/* A clocked call's start, moved forward by the time of its nested calls. */
INLINE int64_t timer_began(struct timer started) { return started.began + tally_shard.recorded_time; }

/* Gives a site, whose number is set, its cells of calls and time. The site stays untimed if memory runs out. */
void timer_enable(struct site *site);

INLINE void timer_disable(struct site *site) {
    site->is_timed = false;
    site->skip = 0;
}

/* False while the thread samples and the keeper has neither ticked nor died: an unclocked call then has no time to record. */
INLINE bool timer_needs_reading(void) { return unlikely(tally_shard.clock_word != keepers_clock.page.word); }

/* Whether to leave this call unclocked, which counts down the site's skip. Never true for an untimed site. */
INLINE bool timer_skips(struct site *site) { return !timer_needs_reading() && likely(--site->skip >= 0); }

/* Starts to clock a call of a timed site. Call it before timer_enter. */
struct timer timer_start(struct site *site);

/* Excludes gomon's own work since timer_start from the call's time. */
void timer_restart(void);

/* These two enclose every call of a timed site, so that the counter file shows where the thread is. */
INLINE void timer_enter(struct thread_record *thread, const struct site *site) {
    thread->last = site->mark;
    thread->site = site->number;
}
INLINE void timer_leave(struct thread_record *thread) { thread->site = 0; }

/* Records the time of a call that has returned, if it was clocked or timer_needs_reading. Returns the ns added to the site. */
int64_t timer_record_call(struct site *site, struct timer started);

/* For an error handler: makes timer_needs_reading true for the current call, and has the thread's next call clocked. */
void timer_interrupt(void);

/* A nested call overwrites the thread's record of the current call. Between these two, that record is restored after each. */
void timer_save_outer_call(void);
void timer_drop_outer_call(void);

#endif
