/* Copies of the counters, in the layout of a counter file. */
#ifndef GOMON_SNAPSHOT_H
#define GOMON_SNAPSHOT_H

#include "base.h"
#include "layout.h"

struct phase {
    int64_t index, begin, end;
    const char *prefix, *name;
    uint32_t flags;
};

/* What each cell held at the last snapshot. Starts zeroed. */
struct baseline {
    volume *volumes;
    size_t count;
};

/* Returns what was counted since the baseline, and moves the baseline up; with
 * none, everything. The result is header->used bytes long, and is to be freed.
 * When memory runs out it is NULL, and the baseline stays. */
struct header *snapshot_take(const struct phase *phase, struct baseline *baseline);

#endif
