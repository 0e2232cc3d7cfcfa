#include "collectives.h"

#include <stdlib.h>

#include "topology.h"

/* The blocks of a buffer: one count or an array of them, one type or an array of them. */
struct blocks {
    int64_t count;
    struct counts counts;
    struct type type;
    const void *types;
};

static int64_t count_at(struct counts counts, int index) {
    return counts.wide ? ((const int64_t *)counts.values)[index] : ((const int *)counts.values)[index];
}

static uint64_t block_bytes(const struct call *call, const struct blocks *blocks, int index) {
    int64_t count = blocks->counts.values ? count_at(blocks->counts, index) : blocks->count;
    if (!blocks->types)
        return bytes_of(count, blocks->type);
    handle type = handle_at(blocks->types, index);
    return bytes_of(count, call->type_sizes && call->type_sizes[index] ? (struct type){type, call->type_sizes[index]} : type_peek(type));
}

static bool in_place(const void *buffer) { return (intptr_t)buffer == mpi.abi.in_place; }

static bool is_self(const struct comm *comm, int peer) { return !comm->shape.remote && peer == comm->shape.rank; }

/* Block i goes to peers[i], or with no list to rank i. */
static void count_blocks(const struct call *call, enum cell_kind kind, struct blocks blocks, const int *peers, int count) {
    uint64_t total = 0;
    for (int i = 0; i < count; i++) {
        int peer = peers ? peers[i] : i;
        if (peer < 0 || is_self(call->comm, peer))
            continue;
        uint64_t bytes = block_bytes(call, &blocks, i);
        call_count(call, cell_key(call->number, peer, NO_FUNCTION, kind, bytes), bytes);
        total += bytes;
    }
    call_count(call, cell_key(call->number, PEER_SUM, call->site->number, kind, 0), total);
}

static void count_each_peer(const struct call *call, enum cell_kind kind, struct blocks blocks) {
    count_blocks(call, kind, blocks, NULL, comm_peer_count(call->comm));
}

/* Returns whether this rank is the root, which records the traffic. For any other rank it counts the call alone. */
static bool records_as_root(const struct call *call, enum cell_kind kind, int root) {
    bool is_root = root == (call->comm->shape.remote ? mpi.abi.root : call->comm->shape.rank);
    if (!is_root)
        call_message(call, kind, PEER_NONE, 0);
    return is_root;
}

void count_scatter(const struct call *call, int64_t count, struct type type, int root) {
    if (records_as_root(call, CELL_O2A, root))
        call_message(call, CELL_O2A, PEER_ALL, bytes_of(count, type));
}

void count_scatterv(const struct call *call, struct counts counts, struct type type, int root) {
    if (records_as_root(call, CELL_O2A, root))
        count_each_peer(call, CELL_O2A, (struct blocks){.counts = counts, .type = type});
}

void count_gather(const struct call *call, int64_t count, struct type type, int root) {
    if (records_as_root(call, CELL_A2O, root))
        call_message(call, CELL_A2O, PEER_ALL, bytes_of(count, type));
}

void count_gatherv(const struct call *call, struct counts counts, struct type type, int root) {
    if (records_as_root(call, CELL_A2O, root))
        count_each_peer(call, CELL_A2O, (struct blocks){.counts = counts, .type = type});
}

void count_alltoall(const struct call *call, const void *sendbuf, int64_t sendcount, struct type sendtype,
                    int64_t recvcount, struct type recvtype) {
    count_uniform(call, in_place(sendbuf) ? bytes_of(recvcount, recvtype) : bytes_of(sendcount, sendtype));
}

void count_allgatherv(const struct call *call, const void *sendbuf, int64_t sendcount, struct type sendtype,
                      struct counts recvcounts, struct type recvtype) {
    int64_t own_count = in_place(sendbuf) ? count_at(recvcounts, call->comm->shape.rank) : 0;
    count_alltoall(call, sendbuf, sendcount, sendtype, own_count, recvtype);
}

void count_alltoallv(const struct call *call, const void *sendbuf, struct counts sendcounts, struct type sendtype,
                     struct counts recvcounts, struct type recvtype) {
    struct blocks sent = {.counts = sendcounts, .type = sendtype}, received = {.counts = recvcounts, .type = recvtype};
    count_each_peer(call, CELL_A2A, in_place(sendbuf) ? received : sent);
}

void count_alltoallw(const struct call *call, const void *sendbuf, struct counts sendcounts, const void *sendtypes,
                     struct counts recvcounts, const void *recvtypes) {
    struct blocks sent = {.counts = sendcounts, .types = sendtypes}, received = {.counts = recvcounts, .types = recvtypes};
    count_each_peer(call, CELL_A2A, in_place(sendbuf) ? received : sent);
}

/* Across an intercommunicator only the receiving group knows how the vector is
 * divided, so the receiver records. */
void count_reduce_scatter(const struct call *call, struct counts counts, struct type type) {
    const struct shape *shape = &call->comm->shape;
    if (shape->remote)
        call_message(call, CELL_A2A_IN, PEER_ALL, bytes_of(count_at(counts, shape->rank), type));
    else
        count_each_peer(call, CELL_A2A, (struct blocks){.counts = counts, .type = type});
}

/* The vector has a block for each local member, and the peers share it equally. */
void count_reduce_scatter_block(const struct call *call, int64_t count, struct type type) {
    count_uniform(call, bytes_of(count, type) * call->comm->shape.members->size / comm_peer_count(call->comm));
}

void count_scan(const struct call *call, int64_t count, struct type type) {
    call_message(call, CELL_A2A, PEER_HIGHER, bytes_of(count, type));
}

static void count_each_neighbor(const struct call *call, struct blocks blocks) {
    const struct neighbors *neighbors = topology_neighbors(call->comm, call->handle);
    if (neighbors)
        count_blocks(call, CELL_A2A, blocks, neighbors->destinations, neighbors->out_degree);
    else
        run_lose_counts();
}

void count_neighbor_alltoall(const struct call *call, int64_t count, struct type type) {
    count_each_neighbor(call, (struct blocks){.count = count, .type = type});
}

void count_neighbor_alltoallv(const struct call *call, struct counts counts, struct type type) {
    count_each_neighbor(call, (struct blocks){.counts = counts, .type = type});
}

void count_neighbor_alltoallw(const struct call *call, struct counts counts, const void *types) {
    count_each_neighbor(call, (struct blocks){.counts = counts, .types = types});
}

static uint64_t *peek_types(const void *types, int count) {
    uint64_t *sizes = types ? malloc(count * sizeof *sizes) : NULL;
    for (int i = 0; sizes && i < count; i++)
        sizes[i] = type_peek(handle_at(types, i)).size_plus_one;
    return sizes;
}

/* A tool may replace the communicator with a smaller one, and the program's arrays are then shorter than call->comm implies. */
static bool can_peek(const struct call *call) { return call->comm && !call->is_relayed; }

uint64_t *peek_alltoallw(const struct call *call, const void *sendbuf, const void *sendtypes, const void *recvtypes) {
    return can_peek(call) ? peek_types(in_place(sendbuf) ? recvtypes : sendtypes, comm_peer_count(call->comm)) : NULL;
}

uint64_t *peek_neighbor_alltoallw(const struct call *call, const void *types) {
    const struct neighbors *neighbors = can_peek(call) ? topology_neighbors(call->comm, call->handle) : NULL;
    return neighbors ? peek_types(types, neighbors->out_degree) : NULL;
}

void peeked_free(uint64_t **sizes) { free(*sizes); }
