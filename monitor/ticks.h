/* Finds the long calls of a thread that samples. Such a thread clocks few of its calls, and would miss a
 * rare wait. But it sees the keeper's clock word change during any call that a tick falls in. */
#ifndef GOMON_TICKS_H
#define GOMON_TICKS_H

#include "base.h"

/* Ticks account only for what a call takes beyond this many ns. Where every core is busy the keeper delays
 * a rank in order to tick, so that rank's partners are in a call at nearly every tick, but never for so long. */
enum { SHORT_CALL = 200000 };

/* Times are the stopwatch's. */

/* Lets this thread sample from now until the next tick. False if no tick is sure to come: it must then clock every call. */
bool ticks_rely_on(int64_t time);

/* Ends that. If ticks have failed to come meanwhile, their time is recorded as unseen. */
void ticks_release(int64_t time);

struct estimate {
    int64_t time, deviation;
};

/* For a call that was not clocked, and during which the word changed: what it took beyond SHORT_CALL. */
struct estimate ticks_estimate(int64_t end);

#endif
