/* The collectives over a whole communicator. */
#include "collectives.h"

#include "buffers.h"
#include "dice.h"

enum { OUT = false, IN = true };

void book_peer(struct entry *entry, bool incoming, int peer, int bytes) {
    if (entry->comm.is_inter || peer != entry->comm.rank)
        entry_add(entry, incoming, peer, bytes);
}

static void book_all(struct entry *entry, const char *class, bool incoming, int bytes) {
    entry->class = class;
    for (int peer = 0; peer < entry->comm.peer_count; peer++)
        book_peer(entry, incoming, peer, bytes);
}

static void book_parts(struct entry *entry, const char *class, bool incoming, const struct parts *parts) {
    entry->class = class;
    for (int peer = 0; peer < parts->length; peer++)
        book_peer(entry, incoming, peer, size_of_part(parts, peer));
}

void synchronize(const struct comm *comm) {
    struct entry entry = {.function = "MPI_Barrier", .variant = "", .kind = "coll", .comm = *comm};
    MPI_Barrier(comm->handle);
    book_all(&entry, "A2A", OUT, 0);
    ledger_write(&entry);
}

static void barrier(struct operation *op) {
    MPI_Comm comm = op->entry.comm.handle;
    if (op->mode == BLOCKING)
        MPI_Barrier(comm);
    else if (op->mode == NONBLOCKING)
        MPI_Ibarrier(comm, &op->request);
    else
        INIT(Barrier)(comm, MPI_INFO_NULL, &op->request);
    book_all(&op->entry, "A2A", OUT, 0);
}

/* A rank's role in a rooted call. A leaf has a block of its own to give or get. */
struct role {
    int root;
    bool is_root, is_leaf;
};

static struct role any_role(const struct operation *op) {
    const struct comm *comm = &op->entry.comm;
    int dice = roll(1000);
    if (!comm->is_inter) {
        bool is_root = comm->rank == dice % comm->size;
        return (struct role){dice % comm->size, is_root, !(is_root && op->in_place)};
    }
    if (is_first_group(comm) == roll(2))
        return (struct role){dice % comm->peer_count, false, true};
    bool is_root = comm->rank == dice % comm->size;
    return (struct role){is_root ? MPI_ROOT : MPI_PROC_NULL, is_root, false};
}

static struct block leaf_block(struct operation *op, struct role role, const struct type *type, int count) {
    struct block block = block_of(op, type, count, 1);
    return role.is_leaf ? block : ignored_block(op->in_place ? MPI_IN_PLACE : ignored_pointer());
}

static struct block root_block(struct operation *op, struct role role, const struct type *type, int count) {
    struct block block = block_of(op, type, count, op->entry.comm.peer_count);
    return role.is_root ? block : ignored_block(ignored_pointer());
}

static struct vector root_vector(struct operation *op, struct role role, const struct parts *parts) {
    struct vector vector = vector_of(op, parts, IN_EXTENTS);
    return role.is_root ? vector : ignored_vector(ignored_pointer());
}

/* Each process has a count of its own, which is count_for(its world rank, 0). */
static struct parts parts_by_peer(const struct comm *comm, const struct type *type) {
    struct parts parts = {.length = comm->peer_count};
    for (int i = 0; i < parts.length; i++) {
        parts.counts[i] = count_for(comm->peers[i], 0);
        parts.types[i] = type;
    }
    return parts;
}

static void bcast(struct operation *op) {
    const struct type *type = any_type();
    int count = any_count();
    struct role role = any_role(op);
    struct block data = block_of(op, type, count, 1);
    COLLECTIVE(Bcast, Ibcast, BLOCK(data), role.root);
    if (role.is_root)
        book_all(&op->entry, "O2A", OUT, size_of(type, count));
}

static void scatter(struct operation *op) {
    const struct type *type = any_type();
    int count = any_count();
    struct role role = any_role(op);
    struct block out = root_block(op, role, type, count), in = leaf_block(op, role, type, count);
    COLLECTIVE(Scatter, Iscatter, BLOCK(out), BLOCK(in), role.root);
    if (role.is_root)
        book_all(&op->entry, "O2A", OUT, size_of(type, count));
}

static void gather(struct operation *op) {
    const struct type *type = any_type();
    int count = any_count();
    struct role role = any_role(op);
    struct block out = leaf_block(op, role, type, count), in = root_block(op, role, type, count);
    COLLECTIVE(Gather, Igather, BLOCK(out), BLOCK(in), role.root);
    if (role.is_root)
        book_all(&op->entry, "A2O", IN, size_of(type, count));
}

static void scatterv(struct operation *op) {
    const struct type *type = any_type();
    struct role role = any_role(op);
    struct parts parts = parts_by_peer(&op->entry.comm, type);
    struct vector out = root_vector(op, role, &parts);
    struct block in = leaf_block(op, role, type, count_for(world_rank, 0));
    COLLECTIVE(Scatterv, Iscatterv, VECTOR(out), BLOCK(in), role.root);
    if (role.is_root)
        book_parts(&op->entry, "O2A", OUT, &parts);
}

static void gatherv(struct operation *op) {
    const struct type *type = any_type();
    struct role role = any_role(op);
    struct parts parts = parts_by_peer(&op->entry.comm, type);
    struct block out = leaf_block(op, role, type, count_for(world_rank, 0));
    struct vector in = root_vector(op, role, &parts);
    COLLECTIVE(Gatherv, Igatherv, BLOCK(out), VECTOR(in), role.root);
    if (role.is_root)
        book_parts(&op->entry, "A2O", IN, &parts);
}

static struct block sent_block(struct operation *op, const struct type *type, int count, int copies) {
    return op->in_place ? ignored_block(MPI_IN_PLACE) : block_of(op, type, count, copies);
}

/* The two groups of an intercommunicator may send different amounts. */
static int count_of_group(const int *members) { return count_for(members[0], 0); }

static void allgather(struct operation *op) {
    const struct comm *comm = &op->entry.comm;
    const struct type *type = any_type();
    struct block out = sent_block(op, type, count_of_group(comm->members), 1);
    struct block in = block_of(op, type, count_of_group(comm->peers), comm->peer_count);
    COLLECTIVE(Allgather, Iallgather, BLOCK(out), BLOCK(in));
    book_all(&op->entry, "A2A", OUT, size_of(type, count_of_group(comm->members)));
}

static void alltoall(struct operation *op) {
    const struct comm *comm = &op->entry.comm;
    const struct type *type = any_type();
    struct block out = sent_block(op, type, count_of_group(comm->members), comm->peer_count);
    struct block in = block_of(op, type, count_of_group(comm->peers), comm->peer_count);
    COLLECTIVE(Alltoall, Ialltoall, BLOCK(out), BLOCK(in));
    book_all(&op->entry, "A2A", OUT, size_of(type, count_of_group(comm->members)));
}

static void allgatherv(struct operation *op) {
    const struct type *type = any_type();
    struct parts parts = parts_by_peer(&op->entry.comm, type);
    struct block out = sent_block(op, type, count_for(world_rank, 0), 1);
    struct vector in = vector_of(op, &parts, IN_EXTENTS);
    COLLECTIVE(Allgatherv, Iallgatherv, BLOCK(out), VECTOR(in));
    book_all(&op->entry, "A2A", OUT, size_of(type, count_for(world_rank, 0)));
}

/* Each pair has a count of its own, and with no common type a type too. In place, both ways must be alike. */
static struct parts parts_by_pair(const struct operation *op, bool incoming, const struct type *common) {
    struct parts parts = {.length = op->entry.comm.peer_count};
    for (int i = 0; i < parts.length; i++) {
        int peer = op->entry.comm.peers[i];
        bool swapped = op->in_place ? peer < world_rank : incoming;
        int from = swapped ? peer : world_rank, to = swapped ? world_rank : peer;
        parts.counts[i] = count_for(from, to);
        parts.types[i] = common ? common : type_for(from, to);
    }
    return parts;
}

static void alltoallv(struct operation *op) {
    const struct type *type = any_type();
    struct parts sent = parts_by_pair(op, OUT, type), received = parts_by_pair(op, IN, type);
    struct vector out = op->in_place ? ignored_vector(MPI_IN_PLACE) : vector_of(op, &sent, IN_EXTENTS);
    struct vector in = vector_of(op, &received, IN_EXTENTS);
    COLLECTIVE(Alltoallv, Ialltoallv, VECTOR(out), VECTOR(in));
    book_parts(&op->entry, "A2A", OUT, &sent);
}

static void alltoallw(struct operation *op) {
    struct parts sent = parts_by_pair(op, OUT, NULL), received = parts_by_pair(op, IN, NULL);
    struct vector out = op->in_place ? ignored_vector(MPI_IN_PLACE) : vector_of(op, &sent, IN_BYTES);
    struct vector in = vector_of(op, &received, IN_BYTES);
    COLLECTIVE(Alltoallw, Ialltoallw, TYPED_VECTOR(out), TYPED_VECTOR(in));
    book_parts(&op->entry, "A2A", OUT, &sent);
}

struct reduction {
    void *out, *in;
    MPI_Datatype type;
    MPI_Op op;
};

static void keep_operand(void *in, void *inout, int *length, MPI_Datatype *type) {
    (void)in, (void)inout, (void)length, (void)type;
}

/* Derived types need an operator of the program's own. */
static struct reduction reduction_of(struct operation *op, const struct type *type, int count) {
    static MPI_Op own = MPI_OP_NULL;
    if (own == MPI_OP_NULL)
        MPI_Op_create(keep_operand, true, &own);
    return (struct reduction){op->in_place ? MPI_IN_PLACE : operation_allocate(op, count * type->extent),
                              operation_allocate(op, count * type->extent), type->handle,
                              type->handle == type->base ? MPI_MAX : own};
}

static void reduce(struct operation *op) {
    const struct type *type = any_type();
    int count = any_count();
    struct role role = any_role(op);
    struct reduction r = reduction_of(op, type, count);
    if (!role.is_root) {
        r.out = r.in;
        r.in = ignored_pointer();
    }
    COLLECTIVE(Reduce, Ireduce, r.out, r.in, count, r.type, r.op, role.root);
    if (role.is_root)
        book_all(&op->entry, "A2O", IN, size_of(type, count));
}

static void allreduce(struct operation *op) {
    const struct type *type = any_type();
    int count = any_count();
    struct reduction r = reduction_of(op, type, count);
    COLLECTIVE(Allreduce, Iallreduce, r.out, r.in, count, r.type, r.op);
    book_all(&op->entry, "A2A", OUT, size_of(type, count));
}

/* Both groups of an intercommunicator divide a vector of the same length, each in its own way. */
static void reduce_scatter(struct operation *op) {
    const struct comm *comm = &op->entry.comm;
    const struct type *type = any_type();
    int total = any_count();
    struct parts parts = {.length = comm->size};
    for (int i = 0, left = total; i < comm->size; left -= parts.counts[i++]) {
        parts.counts[i] = i == comm->size - 1 ? left : roll_for(comm->members[i], 0, left + 1);
        parts.types[i] = type;
    }
    struct reduction r = reduction_of(op, type, total);
    void *counts = counts_of(op, parts.counts, parts.length);
    COLLECTIVE(Reduce_scatter, Ireduce_scatter, r.out, r.in, counts, r.type, r.op);
    if (comm->is_inter)
        book_all(&op->entry, "A2A", IN, size_of_part(&parts, comm->rank));
    else
        book_parts(&op->entry, "A2A", OUT, &parts);
}

static void reduce_scatter_block(struct operation *op) {
    const struct comm *comm = &op->entry.comm;
    const struct type *type = any_type();
    int unit = any_count(), own_share = unit * comm->peer_count, peer_share = unit * comm->size;
    struct reduction r = reduction_of(op, type, own_share * comm->size);
    COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, r.out, r.in, own_share, r.type, r.op);
    book_all(&op->entry, "A2A", OUT, size_of(type, peer_share));
}

static void book_higher(struct entry *entry, int bytes) {
    entry->class = "A2A";
    for (int peer = entry->comm.rank + 1; peer < entry->comm.size; peer++)
        book_peer(entry, OUT, peer, bytes);
}

static void scan(struct operation *op) {
    const struct type *type = any_type();
    int count = any_count();
    struct reduction r = reduction_of(op, type, count);
    COLLECTIVE(Scan, Iscan, r.out, r.in, count, r.type, r.op);
    book_higher(&op->entry, size_of(type, count));
}

static void exscan(struct operation *op) {
    const struct type *type = any_type();
    int count = any_count();
    struct reduction r = reduction_of(op, type, count);
    COLLECTIVE(Exscan, Iexscan, r.out, r.in, count, r.type, r.op);
    book_higher(&op->entry, size_of(type, count));
}

enum { ANYWHERE = ON_INTRA | ON_INTER | IN_PLACE };

const struct call collectives[] = {
    {"Barrier", barrier, ALL_FORMS & ~HAS_LARGE_COUNT, ON_INTRA | ON_INTER},
    {"Bcast", bcast, ALL_FORMS, ON_INTRA | ON_INTER},
    {"Scatter", scatter, ALL_FORMS, ANYWHERE},
    {"Scatterv", scatterv, ALL_FORMS, ANYWHERE},
    {"Gather", gather, ALL_FORMS, ANYWHERE},
    {"Gatherv", gatherv, ALL_FORMS, ANYWHERE},
    {"Allgather", allgather, ALL_FORMS, ANYWHERE},
    {"Allgatherv", allgatherv, ALL_FORMS, ANYWHERE},
    {"Alltoall", alltoall, ALL_FORMS, ANYWHERE},
    {"Alltoallv", alltoallv, ALL_FORMS, ANYWHERE},
    {"Alltoallw", alltoallw, ALL_FORMS, ANYWHERE},
    {"Reduce", reduce, ALL_FORMS, ANYWHERE},
    {"Allreduce", allreduce, ALL_FORMS, ANYWHERE},
    {"Reduce_scatter", reduce_scatter, ALL_FORMS, ANYWHERE},
    {"Reduce_scatter_block", reduce_scatter_block, ALL_FORMS, ANYWHERE},
    {"Scan", scan, ALL_FORMS, ON_INTRA | IN_PLACE},
    {"Exscan", exscan, ALL_FORMS, ON_INTRA | IN_PLACE},
    {0},
};
