/* Stores snapshots as counter files, when there is no keeper to turn them into profiles. */
#ifndef GOMON_RAW_H
#define GOMON_RAW_H

#include "base.h"
#include "layout.h"

/* Stores <prefix>.<rank>.counters, and returns the path to free; NULL with errno set on failure. */
char *raw_store(const struct header *snapshot, const char *prefix, bool durable);

#endif
