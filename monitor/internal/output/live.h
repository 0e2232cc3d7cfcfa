#ifndef GOMON_LIVE_H
#define GOMON_LIVE_H

#include <stdbool.h>

#include "layout.h"

/* Finds a place for the counter file and moves the counters there. Where there
 * is none, they stay in memory. */
void live_file_create(void);

/* Writes the snapshot of the whole run into a folder of this host, where it stays until the spool has it. Returns
 * its descriptor, whose lock keeps other keepers off, or -1. The path is to be freed in either case. */
int live_leave_for_spool(const struct header *snapshot, char **path);

#endif
