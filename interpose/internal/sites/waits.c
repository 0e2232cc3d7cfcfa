#include "waits.h"

#include "comms.h"

/* NULL if the communicator is unknown. comm_find would ask MPI, but a request can outlive its communicator. */
static const struct comm *comm_of(struct awaited awaited) {
    return (const struct comm *)map_get(awaited.kind == CELL_WAIT_RMA ? &comms_by_window : &comms_by_handle, awaited.object & mpi.mask);
}

static union cell_key key_of(const struct site *site, const struct comm *comm, int peer, enum cell_kind kind) {
    if (comm && (peer == ALL_MEMBERS || (peer >= 0 && peer < comm_peer_count(comm))))
        return cell_key(relaxed(comm->number), peer < 0 ? PEER_ALL : peer, site->number, kind, 0);
    return cell_key(WORLD_NUMBER, PEER_UNKNOWN, site->number, kind, 0);
}

void wait_attribute_uncached(struct site *site, struct awaited awaited, int64_t time) {
    uint64_t changes = acquired(memo_changes);
    const struct comm *comm = comm_of(awaited);
    tally_shard.last = NULL;
    tally(key_of(site, comm, awaited.peer, comm && awaited.peer == ALL_MEMBERS ? CELL_WAIT_COLL : awaited.kind), time);
    /* The cell of an unknown communicator is not cached: discovering it would not advance memo_changes to invalidate the cache. */
    if (tally_shard.last && (comm || !awaited.object))
        site->waited = (typeof(site->waited)){awaited.object, awaited.peer, awaited.kind, changes, tally_shard.last};
}

void wait_add_candidate(const struct site *site, struct awaited awaited, int64_t time) {
    union cell_key key = awaited.peer == PEER_ANY ? cell_key(WORLD_NUMBER, PEER_ANY, site->number, CELL_CANDIDATE, 0)
                                                  : key_of(site, comm_of(awaited), awaited.peer, CELL_CANDIDATE);
    if (relaxed(tally_paused))
        return;
    struct cell *cell = tally_bounded_cell(key) ?: tally_cell(cell_key(WORLD_NUMBER, PEER_UNKNOWN, site->number, CELL_CANDIDATE, 0));
    /* The thread's total MPI time identifies the current call, so a peer with several requests in it gets the time once. */
    if (cell && cell->volume[MSGS] != (uint64_t)tally_shard.recorded_time)
        *(volatile volume *)&cell->volume = (volume){tally_shard.recorded_time, cell->volume[BYTES] + time};
}

struct awaited awaited_by(request_id request, const void *statuses, int index) {
    if (request == (request_id)mpi.abi.request_null.value)
        return NOBODY_AWAITED;
    struct request_note note = request_find(request);
    if (!note.kind)
        return (struct awaited){0, PEER_UNKNOWN, CELL_WAIT_P2P};
    int peer = note.envelope.peer;
    if (note.kind == CELL_WAIT_COLL)
        peer = ALL_MEMBERS;
    else if (note.await == AWAIT_RECEIVE && (peer == mpi.abi.any_source || (peer == PEER_ALL && note.envelope.comm)))
        peer = status_is_ignored(statuses) ? PEER_ANY : status_source(statuses, index);
    else if (peer < 0)
        peer = NOBODY;
    return (struct awaited){note.object, peer, note.kind};
}
