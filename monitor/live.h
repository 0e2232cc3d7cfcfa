#ifndef GOMON_LIVE_H
#define GOMON_LIVE_H

/* Finds a place for the counter file and moves the counters there. Where there
 * is none, they stay in memory. */
void live_file_create(void);

#endif
