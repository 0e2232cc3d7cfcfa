#include "block.h"

#include <stdlib.h>

#include "arena.h"
#include "settings.h"

struct block *blocks;

struct cell *block_add(void) {
    struct block *block = malloc(sizeof *block);
    size_t slots = settings.interval ? SLOTS : 1;
    struct baseline_record *baseline = block ? arena_append(RECORD_BASELINE, sizeof *baseline + slots * sizeof *baseline->slots) : NULL;
    struct cells_record *record = baseline ? arena_append(RECORD_CELLS, sizeof *record + CELLS_PER_BLOCK * sizeof(struct cell)) : NULL;
    if (!record) {
        free(block);
        return NULL;
    }
    *block = (struct block){record->cells, baseline->slots, blocks};
    blocks = block;
    return block->cells;
}

/* This load races with the counting thread by design: whatever it misses is in the next snapshot. */
static __attribute__((no_sanitize("thread"), noinline)) volume racing_volume(const struct cell *cell) {
    return *(const volatile volume *)&cell->volume;
}

bool cell_read(const struct cell *cell, struct cell *copy) {
    *copy = (struct cell){racing_volume(cell), cell->key};
    return copy->volume[MSGS] || copy->volume[BYTES];
}
