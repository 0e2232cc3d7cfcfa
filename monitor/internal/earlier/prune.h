/* Limits how many runs of one command earlier/ keeps. Package outdir shares the index of those runs, and explains it. */
#ifndef GOMON_PRUNE_H
#define GOMON_PRUNE_H

#include "stored.h"

/* Adds a run to the index, given its rank 0's file in earlier/folder, and removes the oldest runs of the same command. */
void prune_after(const char *earlier, const char *folder, const struct stored *moved);

#endif
