/* The thread that ends a phase at each GOMON_INTERVAL, even while the rank hangs. */
#ifndef GOMON_TICKER_H
#define GOMON_TICKER_H

#include <stdint.h>

void ticker_start(int64_t interval);

/* Does nothing if the ticker is not running. */
void ticker_stop(void);

#endif
