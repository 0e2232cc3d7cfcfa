/* Counts what can have no cell of its own: its communicator is unlisted, or the rank has all the cells that it may.
 *
 * Such traffic is counted by world rank under one *shared entry*, or under the world if that carried it. Each message goes to
 * a cell for its peer and a cell for its site, so the cells needed are peers plus sites, and not peers times sites. */
#ifndef GOMON_OVERFLOW_H
#define GOMON_OVERFLOW_H

#include "tally.h"

void overflow_count(union cell_key key, uint64_t bytes);

/* The cell for any kind but traffic and waits. Past the limits, all keys but the world's share one. NULL when memory runs out. */
struct cell *overflow_state_cell(union cell_key key);

#endif
