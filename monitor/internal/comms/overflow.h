/* Counts what can have no cell of its own: its communicator is unlisted, or the cells are full.
 *
 * Traffic goes by world rank to the shared entry, or stays with the world if that carried it. Each message is
 * split into a cell for its peer and one for its site, so these cells are a sum of the two and not their product. */
#ifndef GOMON_OVERFLOW_H
#define GOMON_OVERFLOW_H

#include "tally.h"

void overflow_count(union cell_key key, uint64_t bytes);

/* A cell of receives or locks. Past the limits only the world's are told apart. NULL when memory runs out. */
struct cell *overflow_state_cell(union cell_key key);

#endif
