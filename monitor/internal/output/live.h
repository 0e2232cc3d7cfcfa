#ifndef GOMON_LIVE_H
#define GOMON_LIVE_H

#include <stdbool.h>

/* Finds a place for the counter file and moves the counters there. Where there
 * is none, they stay in memory. */
void live_file_create(void);

/* Whether this rank of another job, running or dead, has a counter file with the same name beside this one. */
bool live_has_other_life(void);

#endif
