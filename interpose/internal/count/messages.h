/* The size rules of sends and one-sided operations, inlined into their wrappers. */
#ifndef GOMON_MESSAGES_H
#define GOMON_MESSAGES_H

#include "call.h"
#include "types.h"

/* In a call that succeeded, the only negative rank is MPI_PROC_NULL. */
INLINE bool is_process(int rank) { return rank >= 0; }

INLINE void count_send(const struct call *call, int64_t count, struct type type, int dest) {
    if (is_process(dest))
        call_message(call, CELL_P2P, dest, bytes_of(count, type));
}

INLINE void count_partitioned_send(const struct call *call, int partitions, int64_t count, struct type type, int dest) {
    /* In MPI-4 the count of MPI_Psend_init is an MPI_Count. In a library that also has MPI_Psend_init_c, it is an int. */
    if (call->function == FN_Psend_init && next_definitions[PROFILING][FN_Psend_init_c])
        count = (int)count;
    count_send(call, partitions * count, type, dest);
}

INLINE void count_put(const struct call *call, int64_t count, struct type type, int target) {
    if (is_process(target))
        call_message(call, CELL_RMA_OUT, target, bytes_of(count, type));
}

INLINE void count_round_trip(const struct call *call, int64_t sent, struct type sent_type, int64_t fetched,
                             struct type fetched_type, int target) {
    count_put(call, sent, sent_type, target);
    if (is_process(target))
        call_message(call, CELL_RMA_IN, target, bytes_of(fetched, fetched_type));
}

INLINE void count_get(const struct call *call, int64_t count, struct type type, int target) {
    count_round_trip(call, 0, type, count, type, target);
}

/* With MPI_NO_OP the origin's arguments are ignored. */
INLINE void count_get_accumulate(const struct call *call, int64_t count, struct type type, int64_t result_count,
                                 struct type result_type, int target, handle op) {
    bool sends = (op & mpi.mask) != mpi.abi.no_op.value;
    count_round_trip(call, sends ? count : 0, type, result_count, result_type, target);
}

INLINE void count_fetch_and_op(const struct call *call, struct type type, int target, handle op) {
    count_get_accumulate(call, 1, type, 1, type, target, op);
}

INLINE void count_compare_and_swap(const struct call *call, struct type type, int target) {
    count_round_trip(call, 1, type, 1, type, target);
}

#endif
