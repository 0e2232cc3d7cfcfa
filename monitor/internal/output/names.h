/* What sets the files of one MPI world apart from those of another. */
#ifndef GOMON_NAMES_H
#define GOMON_NAMES_H

#include "base.h"

/* A number that all ranks of this world share, or 0 if the launcher tells them nothing. */
uint64_t world_hash(void);

/* The low 32 bits of that hash, for a file name; the process id if there is no hash. */
uint32_t world_tag(void);

/* What follows every prefix: nothing, unless the world was spawned. */
const char *world_suffix(void);

#endif
