#include "waits.h"

#include "comms.h"

void wait_book_anew(struct site *site, enum cell_kind kind, handle object, int peer, int64_t time) {
    uint64_t changes = acquired(memo_changes);
    /* Not comm_find: a request can outlive its communicator. */
    const struct comm *comm = (const struct comm *)map_get(kind == CELL_WAIT_RMA ? &comms_by_window : &comms_by_handle, object & mpi.mask);
    bool is_collective = peer == ALL_MEMBERS;
    tally_shard.last = NULL;
    if (comm && (is_collective || (peer >= 0 && peer < comm_peer_count(comm))))
        tally(cell_key(relaxed(comm->number), is_collective ? PEER_ALL : peer, site->number, is_collective ? CELL_WAIT_COLL : kind, 0), time);
    else
        tally(cell_key(WORLD_NUMBER, PEER_UNKNOWN, site->number, kind, 0), time);
    /* The discovery of a communicator is no change to memos. */
    if (tally_shard.last && (comm || !object))
        site->waited = (typeof(site->waited)){object, peer, kind, changes, tally_shard.last};
}

void wait_book_request(struct site *site, struct request_note note, const void *statuses, int index, int64_t time) {
    int peer = note.kind == CELL_WAIT_COLL ? ALL_MEMBERS : note.envelope.peer;
    if (note.await == AWAIT_RECEIVE && peer < 0 && !status_is_ignored(statuses))
        peer = status_source(statuses, index);
    wait_book(site, note.kind ? note.kind : CELL_WAIT_P2P, note.object, note.kind ? peer : PEER_UNKNOWN, time);
}
