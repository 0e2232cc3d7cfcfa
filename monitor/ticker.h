/* The thread that ends timed phases where no keeper does, even while the rank hangs. */
#ifndef GOMON_TICKER_H
#define GOMON_TICKER_H

#include "base.h"

/* Calls tick at each multiple of the interval after an uptime. Does nothing if the ticker has been started. */
void ticker_start(int64_t origin, int64_t interval, void (*tick)(void));

/* Does nothing if the ticker is not running. */
void ticker_stop(void);

#endif
