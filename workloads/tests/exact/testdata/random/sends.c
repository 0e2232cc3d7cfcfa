/* Point-to-point calls. Each rank sends some places ahead in a ring, where a place may be empty. */
#include "buffers.h"
#include "collectives.h"
#include "dice.h"

struct exchange {
    struct block out, in;
    int destination, source, tag;
    MPI_Comm comm;
};
#define SENT(x) BLOCK((x).out), (x).destination, (x).tag
#define RECEIVED(x) BLOCK((x).in), (x).source, (x).tag

static int peer_at(const struct comm *comm, int place) { return place < comm->peer_count ? place : MPI_PROC_NULL; }

/* Every message has room for the given copies of its block, and is booked so. */
static struct exchange exchange(struct operation *op, bool equal_sizes, int copies) {
    const struct comm *comm = &op->entry.comm;
    int places = comm->size > comm->peer_count ? comm->size : comm->peer_count;
    places += !must_do_without("MPI_PROC_NULL") && roll(2);
    int ahead = roll(places);
    struct exchange x = {.destination = peer_at(comm, (comm->rank + ahead) % places),
                         .source = peer_at(comm, (comm->rank + places - ahead) % places),
                         .tag = 1 + roll(30000),
                         .comm = comm->handle};
    const struct type *type = any_type();
    int sent = count_for(equal_sizes ? 0 : world_rank, 0);
    int received = count_for(equal_sizes || x.source == MPI_PROC_NULL ? 0 : comm->peers[x.source], 0);
    x.out = block_of(op, type, sent, copies);
    x.in = block_of(op, type, received, copies);
    entry_add(&op->entry, false, x.destination, copies * size_of(type, sent));
    return x;
}

static struct exchange expect(struct operation *op) {
    struct exchange x = exchange(op, false, 1);
    if (op->mode == PERSISTENT) {
        SIZED(op->large, MPI_Recv_init, RECEIVED(x), x.comm, &op->receive);
        return x;
    }
    MPI_Irecv(RECEIVED(x), x.comm, &op->receive);
    if (op->needs_receive_posted)
        synchronize(&op->entry.comm);
    return x;
}

#define SEND(x, Name, Iname)                                                                                           \
    (op->mode == BLOCKING      ? SIZED(op->large, MPI_##Name, SENT(x), x.comm)                                         \
     : op->mode == NONBLOCKING ? SIZED(op->large, MPI_##Iname, SENT(x), x.comm, &op->request)                          \
                               : SIZED(op->large, MPI_##Name##_init, SENT(x), x.comm, &op->request))

static void standard(struct operation *op) {
    struct exchange x = expect(op);
    SEND(x, Send, Isend);
}

static void buffered(struct operation *op) {
    struct exchange x = expect(op);
    SEND(x, Bsend, Ibsend);
}

static void synchronous(struct operation *op) {
    struct exchange x = expect(op);
    SEND(x, Ssend, Issend);
}

static void ready(struct operation *op) {
    op->needs_receive_posted = true;
    struct exchange x = expect(op);
    SEND(x, Rsend, Irsend);
}

static void sendrecv(struct operation *op) {
    struct exchange x = exchange(op, false, 1);
    if (op->mode == BLOCKING)
        SIZED(op->large, MPI_Sendrecv, SENT(x), RECEIVED(x), x.comm, MPI_STATUS_IGNORE);
#if HAS_MPI4
    else
        SIZED(op->large, MPI_Isendrecv, SENT(x), RECEIVED(x), x.comm, &op->request);
#endif
}

static void sendrecv_replace(struct operation *op) {
    struct exchange x = exchange(op, true, 1);
    if (op->mode == BLOCKING)
        SIZED(op->large, MPI_Sendrecv_replace, SENT(x), x.source, x.tag, x.comm, MPI_STATUS_IGNORE);
#if HAS_MPI4
    else
        SIZED(op->large, MPI_Isendrecv_replace, SENT(x), x.source, x.tag, x.comm, &op->request);
#endif
}

#if HAS_MPI4
static void partitioned(struct operation *op) {
    op->partitions = 1 + roll(4);
    struct exchange x = exchange(op, false, op->partitions);
    MPI_Precv_init(x.in.buffer, op->partitions, x.in.count, x.in.type, x.source, x.tag, x.comm, MPI_INFO_NULL, &op->receive);
    MPI_Psend_init(x.out.buffer, op->partitions, x.out.count, x.out.type, x.destination, x.tag, x.comm, MPI_INFO_NULL,
                   &op->request);
}
#endif

enum { SENDRECV_FORMS = HAS_BLOCKING | HAS_MPI4 * HAS_NONBLOCKING | HAS_LARGE_COUNT };

const struct call sends[] = {
    {"Send", standard, ALL_FORMS, ON_INTRA | ON_INTER},
    {"Bsend", buffered, ALL_FORMS, ON_INTRA | ON_INTER},
    {"Ssend", synchronous, ALL_FORMS, ON_INTRA | ON_INTER},
    {"Rsend", ready, ALL_FORMS, ON_INTRA | ON_INTER},
    {"Sendrecv", sendrecv, SENDRECV_FORMS, ON_INTRA | ON_INTER},
    {"Sendrecv_replace", sendrecv_replace, SENDRECV_FORMS, ON_INTRA | ON_INTER},
#if HAS_MPI4
    {"Psend", partitioned, HAS_PERSISTENT, ON_INTRA | ON_INTER},
#endif
    {0},
};
