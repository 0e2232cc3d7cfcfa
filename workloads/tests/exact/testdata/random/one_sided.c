/* One-sided operations. Each has an epoch of its own. */
#include "buffers.h"
#include "dice.h"
#include "windows.h"

struct access {
    const struct type *type;
    struct block origin, result, target;
    int bytes, rank;
    MPI_Aint offset;
    MPI_Win window;
    bool fenced;
};
#define TARGET(a) (a).rank, (a).offset, (a).target.count, (a).target.type

static struct access begin(struct operation *op, const struct type *type, int count) {
    const struct comm *comm = &op->entry.comm;
    struct access a = {.type = type, .bytes = size_of(type, count), .window = op->window->handle};
    a.origin = block_of(op, type, count, 1);
    a.result = block_of(op, type, count, 1);
    a.target = block_of(op, type, count, 0);
    a.rank = roll_own(6) || must_do_without("MPI_PROC_NULL") ? roll_own(comm->size) : MPI_PROC_NULL;
    a.offset = a.rank == MPI_PROC_NULL ? 0 : op->window->bases[a.rank] + comm->rank * REGION;
    /* A request needs a passive target. */
    a.fenced = op->mode == BLOCKING && roll(2);
    if (a.fenced)
        MPI_Win_fence(MPI_MODE_NOPRECEDE, a.window);
    else
        MPI_Win_lock_all(0, a.window);
    return a;
}

enum { NO_REPLY = -1 };

static void end(struct operation *op, struct access a, int sent, int fetched) {
    MPI_Wait(&op->request, MPI_STATUS_IGNORE);
    if (a.fenced)
        MPI_Win_fence(MPI_MODE_NOSUCCEED, a.window);
    else
        MPI_Win_unlock_all(a.window);
    entry_add(&op->entry, false, a.rank, sent);
    if (fetched != NO_REPLY)
        entry_add(&op->entry, true, a.rank, fetched);
}

#define ONE_SIDED(Name, Rname, ...)                                                                                    \
    (op->mode == BLOCKING ? SIZED(op->large, MPI_##Name, __VA_ARGS__) : SIZED(op->large, MPI_##Rname, __VA_ARGS__, &op->request))

static void put(struct operation *op) {
    struct access a = begin(op, any_type(), count_for(world_rank, 0));
    ONE_SIDED(Put, Rput, BLOCK(a.origin), TARGET(a), a.window);
    end(op, a, a.bytes, NO_REPLY);
}

static void accumulate(struct operation *op) {
    struct access a = begin(op, any_type(), count_for(world_rank, 0));
    ONE_SIDED(Accumulate, Raccumulate, BLOCK(a.origin), TARGET(a), roll(2) ? MPI_SUM : MPI_REPLACE, a.window);
    end(op, a, a.bytes, NO_REPLY);
}

static void get(struct operation *op) {
    struct access a = begin(op, any_type(), count_for(world_rank, 0));
    ONE_SIDED(Get, Rget, BLOCK(a.result), TARGET(a), a.window);
    end(op, a, 0, a.bytes);
}

static void get_accumulate(struct operation *op) {
    struct access a = begin(op, any_type(), count_for(world_rank, 0));
    bool only_reads = roll_own(2);
    if (only_reads)
        a.origin = ignored_block(ignored_pointer());
    ONE_SIDED(Get_accumulate, Rget_accumulate, BLOCK(a.origin), BLOCK(a.result), TARGET(a), only_reads ? MPI_NO_OP : MPI_SUM,
              a.window);
    end(op, a, only_reads ? 0 : a.bytes, a.bytes);
}

static void fetch_and_op(struct operation *op) {
    struct access a = begin(op, any_integer_type(), 1);
    bool only_reads = roll_own(2);
    MPI_Fetch_and_op(only_reads ? NULL : a.origin.buffer, a.result.buffer, a.type->handle, a.rank, a.offset,
                     only_reads ? MPI_NO_OP : MPI_SUM, a.window);
    end(op, a, only_reads ? 0 : a.bytes, a.bytes);
}

static void compare_and_swap(struct operation *op) {
    struct access a = begin(op, any_integer_type(), 1);
    MPI_Compare_and_swap(a.origin.buffer, operation_allocate(op, a.bytes), a.result.buffer, a.type->handle, a.rank, a.offset,
                         a.window);
    end(op, a, a.bytes, a.bytes);
}

enum { RMA_FORMS = ALL_FORMS & ~HAS_PERSISTENT };

const struct call one_sided_calls[] = {
    {"Put", put, RMA_FORMS, ON_WINDOWS},
    {"Accumulate", accumulate, RMA_FORMS, ON_WINDOWS},
    {"Get", get, RMA_FORMS, ON_WINDOWS},
    {"Get_accumulate", get_accumulate, RMA_FORMS, ON_WINDOWS},
    {"Fetch_and_op", fetch_and_op, HAS_BLOCKING, ON_WINDOWS},
    {"Compare_and_swap", compare_and_swap, HAS_BLOCKING, ON_WINDOWS},
    {0},
};
