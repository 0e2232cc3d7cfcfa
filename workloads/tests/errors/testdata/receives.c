/* Rounds in which rank 0 receives messages, some of them too long. */
#include "program.h"

enum { MAX_REQUESTS = 6, ROOM = 2, TOO_MANY = 4, MARK = 99 };

enum kind { RECEIVE, PERSISTENT, NULL_REQUEST, INACTIVE, TO_NOBODY, CANCELLED, GENERALIZED, KINDS };

/* When a message comes. With the last two, its request is incomplete as the call begins. */
enum arrival { UNEXPECTED, MATCHED, QUEUED, LATE, ARRIVALS };

struct item {
    enum kind kind;
    enum arrival arrival;
    int peer, source, count, data[TOO_MANY];
    bool is_done;
    MPI_Status status;
};

/* An item's index is its message's tag. */
static struct item items[MAX_REQUESTS];
static MPI_Request requests[MAX_REQUESTS];
static int total, pair, queries, releases;

static bool has_message(const struct item *item) { return item->kind <= PERSISTENT; }

static int query(void *state, MPI_Status *status) {
    (void)state, queries++;
    status->MPI_SOURCE = status->MPI_TAG = MARK;
    MPI_Status_set_cancelled(status, 0);
    return MPI_Status_set_elements(status, MPI_BYTE, 0);
}

static int release(void *state) { return (void)state, releases++, MPI_SUCCESS; }
static int cancel(void *state, int is_complete) { return (void)state, (void)is_complete, MPI_SUCCESS; }

static struct item random_message(bool may_fail) {
    struct item item = {.status = unset_status()};
    item.kind = pick(3) ? RECEIVE : PERSISTENT;
    item.arrival = pick(ARRIVALS);
    item.peer = 1 + pick(PEERS);
    item.source = pick(3) ? item.peer : MPI_ANY_SOURCE;
    item.count = may_fail && !pick(4) ? TOO_MANY : pick(ROOM + 1);
    return item;
}

static void post(int i) {
    struct item *item = &items[i];
    MPI_Comm comm = everyone[pair];
    requests[i] = MPI_REQUEST_NULL;
    switch (item->kind) {
    case RECEIVE: MPI_Irecv(item->data, ROOM, MPI_INT, item->source, i, comm, &requests[i]); break;
    case PERSISTENT: MPI_Recv_init(item->data, ROOM, MPI_INT, item->source, i, comm, &requests[i]), MPI_Start(&requests[i]); break;
    case INACTIVE: MPI_Send_init(item->data, ROOM, MPI_INT, item->peer, i, comm, &requests[i]); break;
    case TO_NOBODY: MPI_Isend(item->data, ROOM, MPI_INT, MPI_PROC_NULL, i, comm, &requests[i]); break;
    case CANCELLED: MPI_Irecv(item->data, ROOM, MPI_INT, item->source, i, comm, &requests[i]), MPI_Cancel(&requests[i]); break;
    case GENERALIZED: MPI_Grequest_start(query, release, cancel, NULL, &requests[i]), MPI_Grequest_complete(requests[i]); break;
    default: break;
    }
}

static void deliver(enum arrival arrival) {
    for (int i = 0; i < total; i++) {
        if (!has_message(&items[i]) || items[i].arrival != arrival)
            continue;
        give_order(items[i].peer, (struct order){pair, i, items[i].count, arrival == LATE});
        if (arrival < QUEUED) { /* a peer's messages come in order */
            give_order(items[i].peer, (struct order){.pair = pair, .tag = MARK});
            MPI_Recv(NULL, 0, MPI_INT, items[i].peer, MARK, everyone[pair], MPI_STATUS_IGNORE);
        }
    }
}

static void print_failure(int error) {
    if (error)
        printf(" failed with %d", class_of(error));
}

/* Makes one call on the requests from first on. Returns whether that leaves nothing for it to do. */
static bool call(enum completion how, int first, bool has_statuses) {
    MPI_Status room[MAX_REQUESTS];
    for (int i = 0; i < total; i++)
        room[i] = unset_status();
    MPI_Status *one = has_statuses ? room : MPI_STATUS_IGNORE, *many = has_statuses ? room : MPI_STATUSES_IGNORE;
    int error, flag = true, done = 1, which[MAX_REQUESTS];
    for (int i = 0; i < MAX_REQUESTS; i++)
        which[i] = first + i;
    switch (how) {
    case WAITALL: error = MPI_Waitall(done = total, requests, many); break;
    case TESTALL: error = MPI_Testall(done = total, requests, &flag, many); break;
    case WAITANY: error = MPI_Waitany(total, requests, which, one); break;
    case TESTANY: error = MPI_Testany(total, requests, which, &flag, one); break;
    case WAITSOME: error = MPI_Waitsome(total, requests, &done, which, many); break;
    case TESTSOME: error = MPI_Testsome(total, requests, &done, which, many); break;
    case WAIT: error = MPI_Wait(&requests[first], one); break;
    case TEST: error = MPI_Test(&requests[first], &flag, one); break;
    default: error = MPI_Waitall(1, &requests[first], many);
    }
    print_failure(error);
    if (done == MPI_UNDEFINED || (flag && which[0] == MPI_UNDEFINED))
        return true;
    for (int i = 0; (flag || error) && i < done && which[i] >= 0; i++) {
        /* That field is written if another request failed in the same call, which is a matter of timing. */
        if ((how == WAITSOME || how == TESTSOME) && room[i].MPI_ERROR == MPI_SUCCESS)
            room[i].MPI_ERROR = UNSET;
        items[which[i]].status = room[i];
        items[which[i]].is_done = true;
    }
    return error || (flag && (how <= TESTALL || how >= WAIT));
}

static void print_and_free(void) {
    printf(" queried %d released %d", queries > 0, releases);
    for (int i = 0; i < total; i++) {
        struct item *item = &items[i];
        printf(" | kind %d arrival %d source %d count %d: done %d null %d", item->kind, item->arrival, item->source, item->count, item->is_done,
               requests[i] == MPI_REQUEST_NULL);
        print_status(&item->status, item->count == TOO_MANY);
        print_failure(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
        if (requests[i] != MPI_REQUEST_NULL)
            MPI_Request_free(&requests[i]);
        printf(" data %d %d %d", item->data[0], item->data[1], item->data[2]);
    }
}

static void complete(enum completion how, bool has_statuses, bool tests_first) {
    printf(" completion %d statuses %d pair %d", how, has_statuses, pair);
    queries = releases = 0;
    deliver(UNEXPECTED);
    for (int i = 0; i < total; i++)
        post(i);
    deliver(MATCHED);
    if (tests_first)
        call((enum completion[]){TESTALL, TESTANY, TESTSOME, TEST}[pick(4)], 0, has_statuses);
    deliver(QUEUED);
    deliver(LATE);
    for (int first = 0; first < (how >= WAIT ? total : 1); first++)
        while (!call(how, first, has_statuses))
            continue;
    print_and_free();
}

/* What a failing call on many requests leaves undone depends on timing, unless only a failing one is incomplete.
 * So does, on Open MPI 5, whether MPI_Waitall notices a failure: it overlooks one that an earlier call has met. */
static void settle(void) {
    int last = -1;
    for (int i = 0; i < total; i++)
        if (has_message(&items[i]) && items[i].count == TOO_MANY)
            last = i;
    for (int i = 0; last >= 0 && i < total; i++) {
        if (i != last && items[i].arrival >= QUEUED)
            items[i].arrival = MATCHED;
        if (i != last && items[i].count == TOO_MANY && items[last].arrival >= QUEUED)
            items[i].count = ROOM;
    }
}

void complete_requests(enum completion how, bool has_statuses) {
    pair = pick(PAIRS);
    total = 1 + pick(MAX_REQUESTS);
    for (int i = 0; i < total; i++) {
        items[i] = random_message(survives_requests);
        if (!pick(3))
            items[i].kind = pick(KINDS);
    }
    if (how != WAIT && how != TEST)
        settle();
    complete(how, has_statuses, !pick(4));
}

/* Both peers' messages arrive while rank 0 makes no call. */
void complete_truncated(enum completion how, bool has_statuses) {
    pair = 0;
    total = PEERS;
    for (int i = 0; i < total; i++)
        items[i] = (struct item){RECEIVE, QUEUED, .peer = 1 + i, .source = 1 + i, .count = i ? ROOM : TOO_MANY, .status = unset_status()};
    complete(how, has_statuses, false);
}

void complete_nothing(void) {
    int index = UNSET, done = UNSET;
    printf("\nno requests:");
    print_failure(MPI_Waitall(0, NULL, MPI_STATUSES_IGNORE));
    print_failure(MPI_Waitany(0, requests, &index, MPI_STATUS_IGNORE));
    print_failure(MPI_Waitsome(0, NULL, &done, NULL, MPI_STATUSES_IGNORE));
    printf(" index %d done %d", index, done);
}

void receive_blocking(bool has_status) {
    struct item *item = items;
    enum { RECV, SENDRECV, REPLACE, PROBE, IPROBE, MPROBE, IMPROBE, WAYS } how = pick(WAYS);
    *item = random_message(how >= MPROBE ? survives_requests : survives);
    total = 1;
    pair = pick(PAIRS);
    int source = item->source, found = false;
    printf(" receive %d status %d pair %d arrival %d source %d count %d", how, has_status, pair, item->arrival, source, item->count);
    deliver(item->arrival);
    MPI_Comm comm = everyone[pair];
    MPI_Status *status = has_status ? &item->status : MPI_STATUS_IGNORE;
    MPI_Message message = MPI_MESSAGE_NULL;
    if (how == PROBE)
        print_failure(MPI_Probe(source, 0, comm, status));
    if (how == MPROBE)
        print_failure(MPI_Mprobe(source, 0, comm, &message, status));
    while ((how == IPROBE || how == IMPROBE) && !found)
        print_failure(how == IPROBE ? MPI_Iprobe(source, 0, comm, &found, status) : MPI_Improbe(source, 0, comm, &found, &message, status));
    print_status(&item->status, item->count == TOO_MANY);
    if (how == SENDRECV)
        print_failure(MPI_Sendrecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, item->data, ROOM, MPI_INT, source, 0, comm, status));
    else if (how == REPLACE)
        print_failure(MPI_Sendrecv_replace(item->data, ROOM, MPI_INT, MPI_PROC_NULL, 0, source, 0, comm, status));
    else if (message != MPI_MESSAGE_NULL)
        print_failure(MPI_Mrecv(item->data, ROOM, MPI_INT, &message, status));
    else
        print_failure(MPI_Recv(item->data, ROOM, MPI_INT, source, 0, comm, status));
    print_status(&item->status, item->count == TOO_MANY);
    printf(" data %d %d %d", item->data[0], item->data[1], item->data[2]);
}
