/* A block is a record of cells with its baseline: what the cells held when the open phase began. */
#ifndef GOMON_BLOCK_H
#define GOMON_BLOCK_H

#include "base.h"
#include "layout.h"

struct block {
    struct cell *cells;
    volume (*baseline)[CELLS_PER_BLOCK]; /* by slot */
    struct block *next;
};

/* All blocks, the newest first. This list and block_add need the arena's lock. */
extern HIDDEN struct block *blocks;

/* Returns CELLS_PER_BLOCK unused cells, or NULL when memory runs out. */
struct cell *block_add(void);

/* Copies a cell that its thread may be counting in; false if it is unused. */
bool cell_read(const struct cell *cell, struct cell *copy);

#endif
