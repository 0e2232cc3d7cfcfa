/* What sets the files of one MPI world apart from those of another. */
#ifndef GOMON_NAMES_H
#define GOMON_NAMES_H

#include "base.h"

/* A number that all ranks of this world share. */
uint32_t world_tag(void);

/* What follows every prefix: nothing, unless the world was spawned. */
const char *world_suffix(void);

#endif
