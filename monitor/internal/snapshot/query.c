#include "query.h"

#include <stdlib.h>

#include "arena.h"
#include "block.h"
#include "self.h"

struct query {
    unsigned kinds;
    void (*add)(struct query *, const struct cell *);
    const struct comm *comm;
    volume *totals;
};

static void run_query(struct query query) {
    struct cell cell;
    arena_lock();
    for (const struct block *block = blocks; block; block = block->next)
        for (size_t i = 0; i < CELLS_PER_BLOCK; i++)
            if (cell_read(&block->cells[i], &cell) && kind_is_in(query.kinds, cell.key.kind))
                query.add(&query, &cell);
    arena_unlock();
}

static void add_to_world_ranks(struct query *query, const struct cell *cell) {
    const struct shape *shape = comm_shape_by_number(cell->key.comm);
    struct range range = shape_range(shape, cell->key.peer);
    struct group_cursor cursor = group_seek(shape_peers(shape), range.from);
    for (int i = range.from; i < range.to; i++) {
        int rank = group_next(&cursor);
        if (rank != FOREIGN && (cell->key.peer >= 0 || rank != self.rank))
            query->totals[rank] += cell->volume;
    }
}

bool query_peers(const struct comm *comm, unsigned kinds, volume *totals) {
    volume *by_world_rank = calloc(self.size, sizeof *by_world_rank);
    if (!by_world_rank)
        return false;
    run_query((struct query){kinds, add_to_world_ranks, comm, by_world_rank});
    struct group_cursor cursor = group_seek(shape_peers(&comm->shape), 0);
    for (int i = 0; i < comm_peer_count(comm); i++) {
        int rank = group_next(&cursor);
        totals[i] = rank == FOREIGN ? (volume){0} : by_world_rank[rank];
    }
    free(by_world_rank);
    return true;
}

static void add_to_class(struct query *query, const struct cell *cell) {
    const struct shape *shape = comm_shape_by_number(cell->key.comm);
    int peer = cell->key.peer;
    if (shape != &query->comm->shape || peer >= 0 || peer == PEER_NONE)
        return;
    struct range range = shape_range(shape, peer);
    uint64_t copies = peer == PEER_SUM ? 1 : range.to - range.from - (peer == PEER_ALL && !shape->remote);
    *query->totals += cell->volume * (volume){1, copies};
}

bool query_class(const struct comm *comm, unsigned kinds, volume *total) {
    *total = (volume){0};
    run_query((struct query){kinds, add_to_class, comm, total});
    return comm->id == WORLD_ID || (comm->id != SHARED_ID && !tally_is_full());
}
