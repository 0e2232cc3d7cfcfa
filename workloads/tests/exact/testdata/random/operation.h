/* One call in one of its forms, from its arguments to its completion. */
#ifndef OPERATION_H
#define OPERATION_H

#include <stddef.h>

#include "ledger.h"

enum mode { BLOCKING, NONBLOCKING, PERSISTENT };

struct operation {
    struct entry entry;
    enum mode mode;
    bool large, in_place;
    struct window *window;
    MPI_Request request, receive; /* the second is for the receive that goes with a send */
    int partitions;               /* of a partitioned send */
    bool needs_receive_posted;    /* a ready send */
    int allocation_count;
    void *allocations[12];
};

/* A function with its forms. Each list of them ends with an empty row. */
struct call {
    const char *name;
    void (*make)(struct operation *);
    unsigned forms, variants;
};

enum form { HAS_BLOCKING = 1 << BLOCKING, HAS_NONBLOCKING = 1 << NONBLOCKING, HAS_PERSISTENT = 1 << PERSISTENT, HAS_LARGE_COUNT = 8 };
enum { ALL_FORMS = HAS_BLOCKING | HAS_NONBLOCKING | HAS_PERSISTENT | HAS_LARGE_COUNT };

enum variant {
    ON_INTRA = 1 << 0,
    ON_INTER = 1 << 1,
    IN_PLACE = 1 << 2,
    ON_TOPOLOGIES = 1 << 3,
    ON_WINDOWS = 1 << 4,
};

extern const struct call sends[], one_sided_calls[], collectives[], neighbor_collectives[];

/* Zeroed memory that lasts as long as the operation. */
void *operation_allocate(struct operation *op, size_t size);

/* Completes an operation whose call has been made, books it and frees it. A
 * persistent one may instead be kept in the slot, to be started in later steps. */
void operation_finish(struct operation *op, int slot);

enum { KEPT_SLOTS = 6 };

void operations_restart(void);
void operations_discard(int slot);
void operations_discard_kind(const char *kind);

#endif
