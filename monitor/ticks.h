/* Finds the long calls of a thread that samples, which clocks few calls and would miss a rare wait. The keeper
 * *ticks* at random moments by changing a word of shared memory, so the thread notices any call that spans a tick. */
#ifndef GOMON_TICKS_H
#define GOMON_TICKS_H

#include "base.h"

/* Ticks account only for what a call takes beyond this many ns. On a busy host the keeper preempts a rank in order
 * to tick, so that rank's peers are waiting in a call at nearly every tick. That wait is shorter than this. */
enum { SHORT_CALL = 200000 };

/* The times below are readings of the stopwatch. */

/* Lets this thread sample until the next tick. False if no tick is sure to come: the thread must then clock every call. */
bool ticks_begin_sampling(int64_t time);

/* If ticks were late or missing since sampling began, adds that time to lapses.unseen. */
void ticks_end_sampling(int64_t time);

struct estimate {
    int64_t time, deviation;
};

/* What an unclocked call took beyond SHORT_CALL, if the keeper's word changed during it. */
struct estimate ticks_estimate(int64_t end);

#endif
