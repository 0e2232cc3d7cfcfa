/* The size rules of collectives: the bytes that each sends to each peer. None reads an argument that the standard ignores. */
#ifndef GOMON_COLLECTIVES_H
#define GOMON_COLLECTIVES_H

#include "call.h"
#include "types.h"

/* An array of counts, of int or, in the large-count forms, of MPI_Count. */
struct counts {
    const void *values;
    bool wide;
};

/* The same number of bytes for each peer takes one cell, however many there are. */
INLINE void count_uniform(const struct call *call, uint64_t bytes) { call_message(call, CELL_A2A, PEER_ALL, bytes); }

INLINE void count_barrier(const struct call *call) { count_uniform(call, 0); }

INLINE void count_allreduce(const struct call *call, int64_t count, struct type type) {
    count_uniform(call, bytes_of(count, type));
}

void count_scatter(const struct call *, int64_t count, struct type, int root);
void count_scatterv(const struct call *, struct counts, struct type, int root);
void count_gather(const struct call *, int64_t count, struct type, int root);
void count_gatherv(const struct call *, struct counts, struct type, int root);

void count_alltoall(const struct call *, const void *sendbuf, int64_t sendcount, struct type sendtype,
                    int64_t recvcount, struct type recvtype);
void count_allgatherv(const struct call *, const void *sendbuf, int64_t sendcount, struct type sendtype,
                      struct counts recvcounts, struct type recvtype);
void count_alltoallv(const struct call *, const void *sendbuf, struct counts sendcounts, struct type sendtype,
                     struct counts recvcounts, struct type recvtype);
void count_alltoallw(const struct call *, const void *sendbuf, struct counts sendcounts, const void *sendtypes,
                     struct counts recvcounts, const void *recvtypes);
void count_reduce_scatter(const struct call *, struct counts, struct type);
void count_reduce_scatter_block(const struct call *, int64_t count, struct type);
void count_scan(const struct call *, int64_t count, struct type);

void count_neighbor_alltoall(const struct call *, int64_t count, struct type);
void count_neighbor_alltoallv(const struct call *, struct counts, struct type);
void count_neighbor_alltoallw(const struct call *, struct counts, const void *types);

/* type_peek for an array of types, before the call. The result may be NULL. */
uint64_t *peek_alltoallw(const struct call *, const void *sendbuf, const void *sendtypes, const void *recvtypes);
uint64_t *peek_neighbor_alltoallw(const struct call *, const void *types);
void peeked_free(uint64_t **sizes);

#endif
