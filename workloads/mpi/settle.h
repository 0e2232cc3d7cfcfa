#ifndef MPI_SETTLE_H
#define MPI_SETTLE_H

#include <time.h>

/* Call this before a timed loop, in the same call from Go. A return from C wakes
 * the Go runtime's monitor thread, which then polls until it has seen that all Go
 * code has stopped again. On a rank bound to one core, each poll would interrupt
 * the loop. Spinning here would not do: the monitor needs the core. */
static inline void let_go_settle(void) { nanosleep(&(struct timespec){.tv_nsec = 250000}, NULL); }

#endif
