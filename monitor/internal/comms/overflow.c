#include "overflow.h"

#include "flags.h"
#include "unlisted.h"

enum {
    NO_SITE,
    TRAFFIC_KINDS = KIND(CELL_P2P) | KIND(CELL_RMA_OUT) | KIND(CELL_RMA_IN) | KIND(CELL_INTERNAL) | KIND(CELL_O2A) | KIND(CELL_A2O) |
                    KIND(CELL_A2A) | KIND(CELL_A2A_IN),
    WAIT_KINDS = KIND(CELL_WAIT_P2P) | KIND(CELL_WAIT_RMA) | KIND(CELL_WAIT_COLL),
};

static const struct shape *world_shape(void) { return comm_shape_by_number(WORLD_NUMBER); }

static int world_rank(const struct shape *shape, int peer) {
    struct group_cursor cursor = group_seek(shape_peers(shape), peer);
    return group_next(&cursor);
}

static uint32_t shared_entry(void) {
    static _Atomic uint32_t number;
    if (!relaxed(number)) {
        run_set_flag(FLAG_OVERFLOW);
        number = comm_shared_entry();
    }
    return relaxed(number);
}

static uint32_t world_rank_map(void) {
    static _Atomic uint32_t number;
    return relaxed(number) ?: (number = comm_rank_map(world_shape()->members));
}

static struct cell *cell_of(union cell_key key) {
    if (key.comm)
        return tally_cell(key);
    run_lose_counts();
    return NULL;
}

static void add(struct cell *cell, uint64_t bytes) {
    if (cell)
        cell_add(tally_shard.last = cell, bytes);
}

static bool spans_world(const struct shape *shape) {
    return !shape->remote && !shape->members->has_foreign && shape->members->size == world_shape()->members->size;
}

static void count_traffic(const struct shape *shape, union cell_key key, uint64_t bytes) {
    bool is_world = shape == world_shape();
    key.comm = is_world ? key.comm : key.kind == CELL_INTERNAL ? world_rank_map() : shared_entry();
    bool holds_in_world = key.peer == PEER_ALL ? spans_world(shape) : key.peer == PEER_HIGHER ? is_world : key.peer < 0;
    if (holds_in_world) {
        add(cell_of(key), bytes);
        return;
    }
    uint64_t total = 0;
    struct range range = shape_range(shape, key.peer);
    struct group_cursor cursor = group_seek(shape_peers(shape), range.from);
    for (int peer = range.from; peer < range.to; peer++) {
        int rank = group_next(&cursor);
        if (key.peer >= 0 || shape->remote || peer != shape->rank) {
            add(cell_of(cell_key(key.comm, rank, NO_SITE, key.kind, bytes)), bytes);
            total += bytes;
        }
    }
    if (key.function != NO_SITE)
        add(cell_of(cell_key(key.comm, PEER_SUM, key.function, key.kind, 0)), total);
}

/* Finding a collective's late member takes the communicator's own entry, so outside the world that wait gets PEER_UNKNOWN. */
static struct cell *wait_cell(const struct shape *shape, union cell_key key) {
    if (key.peer < 0 && shape == world_shape())
        return tally_cell(key);
    key.comm = WORLD_NUMBER;
    key.peer = key.peer >= 0 ? world_rank(shape, key.peer) : PEER_UNKNOWN;
    struct cell *cell = key.peer >= 0 ? tally_bounded_cell(key) : NULL;
    if (cell)
        return cell;
    if (!(relaxed(run_flags) & FLAG_OVERFLOW))
        run_set_flag(FLAG_OVERFLOW);
    key.peer = PEER_UNKNOWN;
    return tally_cell(key);
}

struct cell *overflow_state_cell(union cell_key key) {
    if (comm_shape_by_number(key.comm) == world_shape())
        return tally_cell(key);
    return tally_bounded_cell(key) ?: cell_of(cell_key(shared_entry(), PEER_ALL, NO_SITE, key.kind, 0));
}

void overflow_count(union cell_key key, uint64_t bytes) {
    const struct shape *shape = comm_hold(key.comm);
    if (!shape) {
        run_set_flag(FLAG_LOSSY);
        return;
    }
    if (kind_is_in(TRAFFIC_KINDS, key.kind))
        count_traffic(shape, key, bytes);
    else
        add(kind_is_in(WAIT_KINDS, key.kind) ? wait_cell(shape, key) : overflow_state_cell(key), bytes);
    comm_release(key.comm);
}
