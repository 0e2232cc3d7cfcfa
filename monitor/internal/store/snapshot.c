#include "snapshot.h"

#include <stdlib.h>
#include <string.h>

#include "arena.h"
#include "tally.h"

struct copy {
    struct header *header;
    volume *before; /* of the next cell, or NULL */
};

static void *append(struct header *header, enum record_type type, size_t size) {
    struct record *record = (struct record *)((char *)header + header->used);
    size = record_size(size);
    memset(record, 0, size);
    *record = (struct record){type, size};
    header->used += size;
    return record;
}

static void copy_cells(struct copy *copy, const struct cells_record *block) {
    struct cell changed[CELLS_PER_BLOCK];
    size_t count = 0;
    for (size_t i = 0; i < CELLS_PER_BLOCK; i++) {
        struct cell *cell = &changed[count];
        cell_read(&block->cells[i], cell);
        if (copy->before) {
            cell->volume -= *copy->before;
            if (cell->volume[MSGS])
                *copy->before += cell->volume;
            copy->before++;
        }
        count += cell->volume[MSGS] > 0;
    }
    if (count) {
        struct cells_record *record = append(copy->header, RECORD_CELLS, sizeof *record + count * sizeof *changed);
        memcpy(record->cells, changed, count * sizeof *changed);
    }
}

static void copy_record(const struct record *record, void *context) {
    struct copy *copy = context;
    if (record->type == RECORD_CELLS)
        copy_cells(copy, (const struct cells_record *)record);
    else if (record->type != RECORD_PAD)
        memcpy(append(copy->header, record->type, record->size), record, record->size);
}

static bool extend(struct baseline *baseline, size_t count) {
    if (count <= baseline->count)
        return true;
    volume *volumes = realloc(baseline->volumes, count * sizeof *volumes);
    if (!volumes)
        return false;
    memset(volumes + baseline->count, 0, (count - baseline->count) * sizeof *volumes);
    *baseline = (struct baseline){volumes, count};
    return true;
}

struct header *snapshot_take(const struct phase *phase, struct baseline *baseline) {
    size_t phase_size = sizeof(struct phase_record) + strlen(phase->prefix) + strlen(phase->name) + 2;
    arena_lock();
    struct header *header = NULL;
    if (!baseline || extend(baseline, arena_size() / sizeof(struct cell)))
        header = aligned_alloc(RECORD_ALIGN, arena_size() + record_size(phase_size));
    if (header) {
        *header = *arena_header();
        header->flags = phase->flags;
        header->used = sizeof *header;
        arena_visit(copy_record, &(struct copy){header, baseline ? baseline->volumes : NULL});
    }
    arena_unlock();
    if (!header)
        return NULL;

    struct phase_record *record = append(header, RECORD_PHASE, phase_size);
    record->index = phase->index;
    record->begin = phase->begin;
    record->end = phase->end;
    strcpy(stpcpy(record->strings, phase->prefix) + 1, phase->name);
    return header;
}
