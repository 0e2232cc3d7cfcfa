/* The clock that times calls: the monotonic clock, less the time for which the job was suspended.
 * Where the kernel trusts the processor's cycle counter, a reading takes that and one multiplication. */
#ifndef GOMON_STOPWATCH_H
#define GOMON_STOPWATCH_H

#include "base.h"

/* A thread's last calibration of the cycle counter against the kernel's clock. */
struct stopwatch {
    uint64_t cycles;
    int64_t time, stopped; /* their sum is the monotonic clock's reading */
    uint64_t scale;        /* ns in 2^32 cycles */
    uint64_t valid_cycles; /* how long the calibration holds; 0 if the counter is not to be used */
};

extern HIDDEN THREAD_LOCAL struct stopwatch stopwatch;

/* The ns that one reading takes. */
extern HIDDEN int64_t stopwatch_cost;

/* Call before the first reading, once the counters exist. */
void stopwatch_prepare(void);

/* If the job may just have been suspended, waits briefly for the keeper to record for how long. */
void stopwatch_await_keeper(void);

int64_t stopwatch_read_kernel(void);

INLINE uint64_t cycle_count(void) {
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

/* Two readings can be a fraction of a microsecond out of order. */
INLINE int64_t stopwatch_read(void) {
    uint64_t cycles = likely(stopwatch.valid_cycles) ? cycle_count() - stopwatch.cycles : 0;
    return likely(cycles < stopwatch.valid_cycles) ? stopwatch.time + (int64_t)(cycles * stopwatch.scale >> 32) : stopwatch_read_kernel();
}

#endif
