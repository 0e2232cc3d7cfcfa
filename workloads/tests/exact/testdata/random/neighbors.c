/* The neighbour collectives. */
#include "buffers.h"
#include "collectives.h"

enum sizing { BY_NOBODY, BY_SENDER, BY_PAIR };

/* A missing neighbour has a block too, which must not be counted. */
static struct parts parts_of(const struct comm *comm, bool incoming, enum sizing sizing, const struct type *common) {
    const struct neighbors *list = incoming ? &comm->sources : &comm->destinations;
    struct parts parts = {.length = list->count, .types = {common ? common : type_for(0, 0)}};
    for (int i = 0; i < list->count; i++) {
        int peer = list->ranks[i] == MPI_PROC_NULL ? MAX_RANKS : comm->peers[list->ranks[i]];
        int from = incoming ? peer : world_rank, to = incoming ? world_rank : peer;
        parts.counts[i] = count_for(sizing >= BY_SENDER ? from : 0, sizing == BY_PAIR ? to : 0);
        parts.types[i] = common ? common : type_for(from, to);
    }
    return parts;
}

static struct parts book_sent(struct entry *entry, enum sizing sizing, const struct type *common) {
    struct parts parts = parts_of(&entry->comm, false, sizing, common);
    entry->class = "A2A";
    for (int i = 0; i < parts.length; i++)
        book_peer(entry, false, entry->comm.destinations.ranks[i], size_of_part(&parts, i));
    return parts;
}

static void allgather(struct operation *op) {
    const struct type *type = any_type();
    book_sent(&op->entry, BY_NOBODY, type);
    struct block out = block_of(op, type, count_for(0, 0), 1), in = block_of(op, type, count_for(0, 0), MAX_DEGREE);
    COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, BLOCK(out), BLOCK(in));
}

static void alltoall(struct operation *op) {
    const struct type *type = any_type();
    book_sent(&op->entry, BY_NOBODY, type);
    struct block out = block_of(op, type, count_for(0, 0), MAX_DEGREE), in = block_of(op, type, count_for(0, 0), MAX_DEGREE);
    COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, BLOCK(out), BLOCK(in));
}

static void allgatherv(struct operation *op) {
    const struct type *type = any_type();
    book_sent(&op->entry, BY_SENDER, type);
    struct parts received = parts_of(&op->entry.comm, true, BY_SENDER, type);
    struct block out = block_of(op, type, count_for(world_rank, 0), 1);
    struct vector in = vector_of(op, &received, IN_EXTENTS);
    COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, BLOCK(out), VECTOR(in));
}

static void alltoallv(struct operation *op) {
    const struct type *type = any_type();
    struct parts sent = book_sent(&op->entry, BY_PAIR, type), received = parts_of(&op->entry.comm, true, BY_PAIR, type);
    struct vector out = vector_of(op, &sent, IN_EXTENTS), in = vector_of(op, &received, IN_EXTENTS);
    COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, VECTOR(out), VECTOR(in));
}

static void alltoallw(struct operation *op) {
    struct parts sent = book_sent(&op->entry, BY_PAIR, NULL), received = parts_of(&op->entry.comm, true, BY_PAIR, NULL);
    struct vector out = vector_of(op, &sent, IN_ADDRESSES), in = vector_of(op, &received, IN_ADDRESSES);
    COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, TYPED_VECTOR(out), TYPED_VECTOR(in));
}

const struct call neighbor_collectives[] = {
    {"Neighbor_allgather", allgather, ALL_FORMS, ON_TOPOLOGIES},
    {"Neighbor_allgatherv", allgatherv, ALL_FORMS, ON_TOPOLOGIES},
    {"Neighbor_alltoall", alltoall, ALL_FORMS, ON_TOPOLOGIES},
    {"Neighbor_alltoallv", alltoallv, ALL_FORMS, ON_TOPOLOGIES},
    {"Neighbor_alltoallw", alltoallw, ALL_FORMS, ON_TOPOLOGIES},
    {0},
};
