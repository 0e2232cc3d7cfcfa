/* Bounds the repeats of one command below earlier/. Package outdir explains the index, which both keep. */
#ifndef GOMON_PRUNE_H
#define GOMON_PRUNE_H

#include "stored.h"

/* Enters a run, by the file of its rank 0 that has moved to earlier/folder, and removes the oldest of its kind. */
void prune_after(const char *earlier, const char *folder, const struct stored *moved);

#endif
