/* Finds the members of a group in the world. */
#ifndef GOMON_TRANSLATE_H
#define GOMON_TRANSLATE_H

#include "library.h"

/* Fills world_ranks, which has room for the group's size, as MPI_Group_translate_ranks
 * would. Returns false on failure. */
bool translate_members(handle group, int size, handle world, int *world_ranks);

#endif
