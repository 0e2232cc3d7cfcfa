/* A keeper is started as an orphan, and Linux gives an orphan to the nearest subreaper above it, or to process 1. */
#ifndef GOMON_REAPER_H
#define GOMON_REAPER_H

#include "base.h"

/* Whether that new parent could be a rank, whose program would then find a child that it never made. */
bool reaper_may_be_rank(void);

#endif
