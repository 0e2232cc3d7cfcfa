/* Passes a limit, on one rank after the other, and between those moments uses communicators of every shape.
 * Each rank writes what it has sent, by its own arithmetic, to expected.RANK. LIMIT in the environment is:
 *   comms   ever new communicators
 *   cells   more call sites than have an entry, each with many sizes on several communicators
 *   state   as comms; then rank 0 copies its live counters while it awaits a message on each sort of communicator */
#include <string.h>

#include "known.h"

enum { MAX_RANKS = 8 };

static int size;
static struct {
    long bytes, msgs;
} sent[128][MAX_RANKS]; /* by the letter of the line */
static long sendrecvs, sendrecv_bytes;

static void note(char line, int peer, long bytes) {
    sent[(int)line][peer].bytes += bytes;
    sent[(int)line][peer].msgs++;
}

static void note_sendrecv(int peer, long bytes) {
    note('E', peer, bytes);
    sendrecvs++;
    sendrecv_bytes += bytes;
}

/* Each has another parent or other living siblings, and so another id. */
static void duplicate_tree(MPI_Comm parent, int depth) {
    MPI_Comm children[4];
    for (int i = 0; i < 4; i++)
        MPI_Comm_dup(parent, &children[i]);
    for (int i = 0; i < 4; i++) {
        MPI_Barrier(children[i]);
        if (depth > 1)
            duplicate_tree(children[i], depth - 1);
        MPI_Comm_free(&children[i]);
    }
}

enum { SITES = 9000 };
#define THRICE(x) x x x
#define TEN_TIMES(x) THRICE(THRICE(x)) x

static __attribute__((optimize("O0"))) void call_from_all_sites(int bytes, int self, MPI_Comm comm) {
    THRICE(THRICE(TEN_TIMES(TEN_TIMES(TEN_TIMES(MPI_Sendrecv_replace(out, bytes, MPI_BYTE, self, 0, self, 0, comm, MPI_STATUS_IGNORE);)))))
}

static long replaced_bytes, replaces;

static void fill_cells(void) {
    MPI_Comm comms[5] = {MPI_COMM_WORLD};
    for (int i = 1; i < 5; i++)
        MPI_Comm_dup(MPI_COMM_SELF, &comms[i]);
    for (int i = 4; i >= 0; i--) {
        for (int bytes = 1; bytes <= 128; bytes *= 2) {
            call_from_all_sites(bytes, i ? 0 : rank, comms[i]);
            for (int site = 0; site < SITES; site++, replaces++, replaced_bytes += bytes)
                note('E', rank, bytes);
        }
    }
}

/* Members are world ranks, in the communicator's order. */
static void use(MPI_Comm comm, const int *members, int count, int bytes) {
    int self, counts[MAX_RANKS], incoming[MAX_RANKS], offsets[MAX_RANKS];
    MPI_Comm_rank(comm, &self);
    int next = (self + 1) % count, previous = (self + count - 1) % count;
    for (int i = 0; i < count; i++)
        counts[i] = bytes + i, incoming[i] = bytes + self, offsets[i] = 4096 * i;
    /* A repeat takes another way through the wrapper. */
    for (int repeat = 0; repeat < 3; repeat++) {
        MPI_Request request;
        MPI_Irecv(in, bytes, MPI_BYTE, previous, 0, comm, &request);
        MPI_Send(out, bytes, MPI_BYTE, next, 0, comm);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        note('E', members[next], bytes);
        MPI_Sendrecv(out, 2 * bytes, MPI_BYTE, previous, 0, in, 2 * bytes, MPI_BYTE, next, 0, comm, MPI_STATUS_IGNORE);
        note_sendrecv(members[previous], 2 * bytes);

        MPI_Allreduce(out, in, bytes, MPI_BYTE, MPI_BOR, comm);
        MPI_Scan(out, in, 3 * bytes, MPI_BYTE, MPI_BOR, comm);
        MPI_Bcast(out, 5 * bytes, MPI_BYTE, 0, comm);
        MPI_Gather(out, 7 * bytes, MPI_BYTE, in, 7 * bytes, MPI_BYTE, count - 1, comm);
        MPI_Alltoallv(out, counts, offsets, MPI_BYTE, in, incoming, offsets, MPI_BYTE, comm);
        for (int i = 0; i < count; i++) {
            if (i == self)
                continue;
            note('C', members[i], bytes);
            note('C', members[i], counts[i]);
            if (i > self)
                note('C', members[i], 3 * bytes);
            if (self == 0)
                note('C', members[i], 5 * bytes);
            if (self == count - 1)
                note('C', members[i], 7 * bytes);
        }
    }
}

/* The window and the request are used long after the communicator is freed. */
static void outlive(MPI_Comm comm, const int *members, int bytes) {
    int self;
    MPI_Comm_rank(comm, &self);
    int next = (self + 1) % size;
    MPI_Comm other;
    MPI_Comm_dup(comm, &other);
    MPI_Win window = window_on(other);
    MPI_Request requests[2];
    MPI_Recv_init(in, bytes, MPI_BYTE, (self + size - 1) % size, 0, comm, &requests[0]);
    MPI_Send_init(out, bytes, MPI_BYTE, next, 0, comm, &requests[1]);
    MPI_Comm_free(&comm);
    MPI_Comm_free(&other);
    duplicate_tree(MPI_COMM_SELF, 4);

    MPI_Status statuses[2];
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, statuses);
    note('E', members[next], bytes);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Win_fence(0, window);
    MPI_Put(out, bytes, MPI_BYTE, next, 0, bytes, MPI_BYTE, window);
    MPI_Get(in, 9, MPI_BYTE, next, 512, 9, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    note('S', members[next], bytes);
    note('S', members[next], 0);
    note('R', members[next], 9);
    MPI_Win_free(&window);
}

static void use_every_shape(int round) {
    int members[MAX_RANKS], half[MAX_RANKS], count = 0, bytes = 10 << round;
    for (int i = 0; i < size; i++)
        members[i] = i;
    use(MPI_COMM_WORLD, members, size, bytes);

    MPI_Comm turned, part, inter;
    MPI_Comm_split(MPI_COMM_WORLD, 0, (round + size - rank) % size, &turned);
    for (int i = 0; i < size; i++)
        members[i] = (round + size - i) % size;
    use(turned, members, size, bytes);

    MPI_Comm_split(turned, rank % 2, -rank, &part);
    for (int i = size - 1; i >= 0; i--)
        if (i % 2 == rank % 2)
            half[count++] = i;
    use(part, half, count, bytes);

    MPI_Intercomm_create(part, 0, MPI_COMM_WORLD, half[0] == size - 1 ? size - 2 : size - 1, 1, &inter);
    MPI_Allreduce(out, in, bytes, MPI_BYTE, MPI_BOR, inter);
    for (int i = !(rank % 2); i < size; i += 2)
        note('C', i, bytes);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&part);
    outlive(turned, members, bytes);
}

static void copy_state(void) {
    MPI_Comm comms[2] = {MPI_COMM_WORLD};
    MPI_Request requests[2];
    MPI_Status statuses[2];
    duplicate_tree(MPI_COMM_SELF, 7);
    MPI_Comm_dup(MPI_COMM_WORLD, &comms[1]);
    for (int i = 0; i < 2; i++)
        MPI_Irecv(in + i, 1, MPI_BYTE, 0, 0, comms[i], &requests[i]);
    MPI_Testany(2, requests, &(int){0}, &(int){0}, statuses);
    int error = system("cp prof/output.0.*.counters live");
    assert(!error);
    for (int i = 0; i < 2; i++)
        MPI_Send(out, 1, MPI_BYTE, 0, 0, comms[i]);
    MPI_Waitall(2, requests, statuses);
}

static void run(void) {
    const char *limit = getenv("LIMIT");
    if (!strcmp(limit, "state")) {
        copy_state();
        return;
    }
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    /* The last rank stays within the limits. */
    for (int round = 0; round < size; round++) {
        if (rank == round - 1 && !strcmp(limit, "comms"))
            duplicate_tree(MPI_COMM_SELF, 7);
        else if (rank == round - 1)
            fill_cells();
        use_every_shape(round);
    }

    char name[32];
    sprintf(name, "expected.%d", rank);
    FILE *file = fopen(name, "w");
    fprintf(file, "%ld %ld %ld %ld\n", sendrecvs, sendrecv_bytes, replaces, replaced_bytes);
    for (const char *line = "ESRC"; *line; line++)
        for (int peer = 0; peer < size; peer++)
            if (sent[(int)*line][peer].msgs)
                fprintf(file, "%c %d %d %ld %ld\n", *line, rank, peer, sent[(int)*line][peer].bytes, sent[(int)*line][peer].msgs);
    fclose(file);
}
