#ifndef GOMON_LIVE_H
#define GOMON_LIVE_H

#include <stdbool.h>

/* Finds a place for the counter file and moves the counters there. Where there
 * is none, they stay in memory. */
void live_file_create(void);

/* Whether the process with this id is the same rank of another job that is
 * running on this host with the same output name. */
bool live_rank_runs(int pid);

#endif
