#include "operation.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "collectives.h"
#include "dice.h"

static struct operation *kept[KEPT_SLOTS];

void *operation_allocate(struct operation *op, size_t size) {
    assert(op->allocation_count < LENGTH(op->allocations));
    return op->allocations[op->allocation_count++] = calloc(size + 1, 1);
}

static void release(struct operation *op) {
    if (op->request != MPI_REQUEST_NULL)
        MPI_Request_free(&op->request);
    if (op->receive != MPI_REQUEST_NULL)
        MPI_Request_free(&op->receive);
    for (int i = 0; i < op->allocation_count; i++)
        free(op->allocations[i]);
    free(op);
}

static void complete(struct operation *op) {
    MPI_Wait(&op->request, MPI_STATUS_IGNORE);
    MPI_Wait(&op->receive, MPI_STATUS_IGNORE);
    ledger_write(&op->entry);
}

static void start_together(struct operation **ops, int count) {
    MPI_Request requests[KEPT_SLOTS];
    for (int i = 0; i < count; i++) {
        if (ops[i]->receive != MPI_REQUEST_NULL)
            MPI_Start(&ops[i]->receive);
        if (ops[i]->needs_receive_posted)
            synchronize(&ops[i]->entry.comm);
        requests[i] = ops[i]->request;
    }
    if (roll_own(2))
        FEATURE(MPI_Startall, count, requests);
    else
        for (int i = 0; i < count; i++)
            FEATURE(MPI_Start, &requests[i]);
    for (int i = 0; i < count; i++) {
        ops[i]->request = requests[i];
#if HAS_MPI4
        if (ops[i]->partitions)
            MPI_Pready_range(0, ops[i]->partitions - 1, requests[i]);
#endif
    }
    for (int i = 0; i < count; i++)
        complete(ops[i]);
}

void operation_finish(struct operation *op, int slot) {
    if (op->mode != PERSISTENT) {
        complete(op);
        release(op);
        return;
    }
    bool once = must_do_without("restarts");
    for (int starts = once ? 1 : (int[]){0, 1, 1, 1, 2, 2, 3, 3}[roll_for(0, 200, 8)]; starts > 0; starts--)
        start_together(&op, 1);
    /* A ready send's barrier needs the communicator, which may be gone later. */
    if (once || op->needs_receive_posted)
        release(op);
    else
        kept[slot] = op;
}

/* By now their datatypes and communicators may have been freed. */
void operations_restart(void) {
    struct operation *chosen[KEPT_SLOTS];
    int count = 0;
    for (int slot = 0; slot < KEPT_SLOTS; slot++)
        if (roll(2) && kept[slot])
            chosen[count++] = kept[slot];
    start_together(chosen, count);
}

void operations_discard(int slot) {
    if (kept[slot])
        release(kept[slot]);
    kept[slot] = NULL;
}

void operations_discard_kind(const char *kind) {
    for (int slot = 0; slot < KEPT_SLOTS; slot++)
        if (kept[slot] && !strcmp(kept[slot]->entry.kind, kind))
            operations_discard(slot);
}
