/* Who would adopt a keeper. An orphan goes to the nearest subreaper above it, or to process 1. */
#ifndef GOMON_REAPER_H
#define GOMON_REAPER_H

#include "base.h"

/* Whether that could be a rank, which would have a child to wait for that it never made. */
bool reaper_may_be_rank(void);

#endif
