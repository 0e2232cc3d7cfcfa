#ifndef GOMON_CLOCK_THREAD_H
#define GOMON_CLOCK_THREAD_H

#include "protocol.h"

/* Makes the calling thread the clock's, so that the ranks see it stop when the keeper dies. Returns 0 on success. */
int clock_claim(struct clock_page *page);

/* Ticks whenever a rank asks for it, and never returns. It is C because each return to Go wakes the
 * runtime's monitor, which costs several times the tick. */
void clock_run(struct clock_page *page);

#endif
