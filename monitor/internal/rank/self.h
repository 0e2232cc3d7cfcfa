/* Who this rank is. */
#ifndef GOMON_SELF_H
#define GOMON_SELF_H

#include "base.h"

struct self {
    int rank, size;
    int64_t start, start_uptime;
    char *job, *launch, *restart;
    bool spawned;
};

extern HIDDEN struct self self;

/* True while MPI is in use and the counters exist. Never true in a forked child. */
extern HIDDEN atomic_bool run_active;

#endif
