#include "snapshot.h"

#include <stdlib.h>
#include <string.h>

#include "arena.h"
#include "block.h"
#include "comm_record.h"
#include "description.h"
#include "map.h"
#include "site_record.h"
#include "timeline.h"

struct copy {
    struct buffer records, cells;
    struct buffer baselines;  /* for each of the cells, where its new baseline goes */
    struct map groups, comms, sites; /* from their numbers in the arena to those in the copy */
};

static uint32_t renumber(struct copy *copy, struct map *numbers, uint32_t number, const struct record *record) {
    buffer_append(&copy->records, record, record->size);
    copy->records.failed |= !map_put(numbers, number, numbers->count + 1);
    return numbers->count;
}

static uint32_t copy_group(struct copy *copy, const struct group *group) {
    uint32_t known = group ? map_get(&copy->groups, group->number) : 0;
    return known || !group ? known : renumber(copy, &copy->groups, group->number, &group->record->record);
}

static uint32_t copy_comm(struct copy *copy, uint32_t number) {
    uint32_t known = map_get(&copy->comms, number);
    if (known)
        return known;
    const struct shape *shape = comm_shape_by_number(number);
    _Alignas(RECORD_ALIGN) union {
        struct comm_record comm;
        char padded[3 * RECORD_ALIGN];
    } record = {.padded = ""};
    record.comm = *comm_record_by_number(number);
    record.comm.members = copy_group(copy, shape->members);
    record.comm.remote = copy_group(copy, shape->remote);
    return renumber(copy, &copy->comms, number, &record.comm.record);
}

static uint32_t copy_site(struct copy *copy, uint32_t number) {
    return SITE_BIT | (map_get(&copy->sites, number) ?: renumber(copy, &copy->sites, number, &site_record_by_number(number)->record));
}

/* Copies a cell less its baseline; false if the snapshot leaves it out. A call that is under way counts up to
 * the phase's end. That estimate is a little off, so a time can be below its baseline. */
static bool read_gain(const struct cell *live, volume baseline, int64_t end, struct cell *gain) {
    cell_read(live, gain);
    bool is_time = gain->key.kind == CELL_TIME;
    if (is_time)
        gain->volume[BYTES] += time_in_open_call(gain->key.peer, gain->key.function, end);
    if (gain->volume[BYTES] < baseline[BYTES])
        gain->volume[BYTES] = baseline[BYTES];
    gain->volume -= baseline;
    bool is_state = gain->key.kind == CELL_POSTED || gain->key.kind == CELL_LOCKS;
    return (gain->volume[MSGS] && !is_state) || (is_time && gain->volume[BYTES]);
}

static void copy_block(struct copy *copy, const struct block *block, int slot, int64_t end) {
    struct cell cell;
    for (size_t i = 0; i < CELLS_PER_BLOCK; i++) {
        /* The larger baseline holds: the keeper's stays zero for a block that the file had no room for. */
        volume *own = &block->baseline[RANK_SLOT][i];
        for (int field = MSGS; slot > RANK_SLOT && field <= BYTES; field++)
            if (block->baseline[slot][i][field] > (*own)[field])
                (*own)[field] = block->baseline[slot][i][field];
        if (!read_gain(&block->cells[i], slot == WHOLE_RUN ? (volume){0} : *own, end, &cell))
            continue;
        if (slot != WHOLE_RUN)
            buffer_append(&copy->baselines, &own, sizeof own);
        if (cell.key.function & SITE_BIT)
            cell.key.function = copy_site(copy, cell.key.function);
        if (cell.key.kind >= CELL_GAP && cell.key.kind <= CELL_GAP_EARLIER && cell.key.peer > 0)
            cell.key.peer = copy_site(copy, SITE_BIT | cell.key.peer) & ~SITE_BIT;
        cell.key.comm = copy_comm(copy, cell.key.comm);
        buffer_append(&copy->cells, &cell, sizeof cell);
    }
}

static void move_baseline(const struct copy *copy) {
    for (size_t i = 0; i < copy->baselines.size / sizeof(volume *); i++)
        *((volume **)copy->baselines.data)[i] += *(const volume *)(copy->cells.data + i * sizeof(struct cell));
}

/* The head is the record's fixed part, and starts with a struct record. */
static void append_record(struct buffer *records, const void *head, size_t head_size, const struct buffer *tail) {
    struct record record = {((const struct record *)head)->type, record_size(head_size + tail->size)};
    buffer_append(records, &record, sizeof record);
    buffer_append(records, (const char *)head + sizeof record, head_size - sizeof record);
    buffer_append(records, tail->data, tail->size);
    buffer_append(records, NULL, record.size - head_size - tail->size);
    records->failed |= tail->failed || tail->size > UINT32_MAX - 2 * RECORD_ALIGN;
}

static void append_phase(struct buffer *records, const struct phase *phase) {
    struct buffer strings = {0};
    buffer_append(&strings, phase->prefix, strlen(phase->prefix) + 1);
    buffer_append(&strings, phase->name, strlen(phase->name) + 1);
    struct phase_record head = {{RECORD_PHASE, 0}, phase->index, phase->begin, phase->end};
    append_record(records, &head, sizeof head, &strings);
    free(strings.data);
    append_record(records, &(struct timer_record){{RECORD_TIMER, 0}, phase->lapses, 0}, sizeof(struct timer_record), &(struct buffer){0});
}

struct header *snapshot_take(const struct phase *phase, int slot) {
    struct copy copy = {.groups = MAP_INIT, .comms = MAP_INIT, .sites = MAP_INIT};
    arena_lock();
    buffer_append(&copy.records, arena_header(), sizeof(struct header));
    buffer_append(&copy.records, description.data, description.size);
    copy_comm(&copy, WORLD_NUMBER);
    for (const struct block *block = blocks; block; block = block->next)
        copy_block(&copy, block, slot, phase->last_reading);
    append_record(&copy.records, &(struct cells_record){.record.type = RECORD_CELLS}, sizeof(struct cells_record), &copy.cells);
    append_phase(&copy.records, phase);
    if (slot == WHOLE_RUN && timeline_record)
        buffer_append(&copy.records, timeline_record, timeline_record->record.size);
    struct header *header = copy.records.failed || copy.baselines.failed ? NULL : (struct header *)copy.records.data;
    if (header) {
        header->flags = phase->flags;
        header->used = copy.records.size;
        move_baseline(&copy);
    } else {
        free(copy.records.data);
    }
    arena_unlock();
    free(copy.cells.data);
    free(copy.baselines.data);
    map_discard(&copy.groups);
    map_discard(&copy.comms);
    map_discard(&copy.sites);
    return header;
}
