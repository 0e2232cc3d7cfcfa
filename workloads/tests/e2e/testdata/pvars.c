/* Checks the 15 MPI_T variables against literal values, on 3 ranks. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(holds) ((holds) ? (void)0 : fail(__LINE__, #holds))

enum { RANKS = 3, OWN = 15, MOST = 4096, NAME = 256 };

static int rank, next;
static MPI_T_pvar_session session;
static char data[256], scratch[1024];

static void fail(int line, const char *text) {
    printf("rank %d, line %d: %s\n", rank, line, text);
    exit(1);
}

static MPI_T_pvar_handle watch(const char *name, int class, MPI_Comm comm, int expected_count) {
    int index, count;
    MPI_T_pvar_handle handle;
    CHECK(!MPI_T_pvar_get_index(name, class, &index));
    CHECK(!MPI_T_pvar_handle_alloc(session, index, &comm, &handle, &count) && count == expected_count);
    return handle;
}

static MPI_T_pvar_handle per_peer(const char *name) { return watch(name, MPI_T_PVAR_CLASS_SIZE, MPI_COMM_WORLD, RANKS); }

static size_t value(MPI_T_pvar_handle handle, int peer) {
    size_t values[RANKS];
    CHECK(!MPI_T_pvar_read(session, handle, values));
    return values[peer];
}

static void pass_on(int bytes) {
    MPI_Sendrecv(data, bytes, MPI_BYTE, next, 0, scratch, bytes, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Lists the names by index; an index that the library has withdrawn has none. */
static int list(char names[][NAME]) {
    int count, length, class, found, unused;
    MPI_Datatype type;
    MPI_T_enum values;
    CHECK(!MPI_T_pvar_get_num(&count) && count >= OWN && count < MOST);
    for (int i = 0; i <= count; i++) {
        length = NAME;
        int error = MPI_T_pvar_get_info(i, names[i], &length, &unused, &class, &type, &values, NULL, &(int){0}, &unused, &unused,
                                        &unused, &unused);
        CHECK(i < count || error == MPI_T_ERR_INVALID_INDEX);
        if (error)
            *names[i] = '\0';
        else if (strstr(names[i], "_monitoring_"))
            CHECK(type == (class == MPI_T_PVAR_CLASS_GENERIC ? MPI_CHAR : MPI_UNSIGNED_LONG) && length == (int)strlen(names[i]) + 1);
        else
            CHECK(!MPI_T_pvar_get_index(names[i], class, &found) && found == i);
    }
    return count;
}

static void check_listing(void) {
    static char before[MOST][NAME], after[MOST][NAME];
    int index, provided, own_count;
    CHECK(MPI_T_pvar_get_index("pml_monitoring_flush", MPI_T_PVAR_CLASS_GENERIC, &index) == MPI_T_ERR_NOT_INITIALIZED);
    CHECK(!MPI_T_init_thread(MPI_THREAD_SINGLE, &provided) && !PMPI_T_pvar_get_num(&own_count));
    int count = list(before);
    CHECK(count == own_count + OWN && !strcmp(before[own_count], "pml_monitoring_flush"));
    MPI_Init(NULL, NULL);
    CHECK(!PMPI_T_pvar_get_num(&own_count) && list(after) == own_count + OWN);
    for (int i = 0; i < count; i++)
        CHECK(!*before[i] || !*after[i] || !strcmp(before[i], after[i]));
    CHECK(MPI_T_pvar_get_index("pml_monitoring_flush", MPI_T_PVAR_CLASS_SIZE, &index) == MPI_T_ERR_INVALID_NAME);
}

static void check_life_cycle(void) {
    MPI_T_pvar_handle a = per_peer("pml_monitoring_messages_size"), b = per_peer("pml_monitoring_messages_size");
    MPI_T_pvar_handle count = per_peer("pml_monitoring_messages_count");
    size_t values[RANKS];
    pass_on(1);
    CHECK(!MPI_T_pvar_start(session, a));
    pass_on(2);
    CHECK(!MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
    pass_on(4);
    CHECK(value(a, next) == 6 && value(b, next) == 4 && value(count, next) == 1 && value(a, rank) == 0);
    CHECK(!MPI_T_pvar_stop(session, a));
    pass_on(8);
    CHECK(!MPI_T_pvar_start(session, a));
    pass_on(16);
    CHECK(!MPI_T_pvar_readreset(session, b, values) && values[next] == 28);
    pass_on(32);
    CHECK(value(a, next) == 54 && value(b, next) == 32);
    CHECK(!MPI_T_pvar_reset(session, a) && !MPI_T_pvar_write(session, b, (size_t[]){100, 100, 100}));
    pass_on(64);
    CHECK(!MPI_T_pvar_stop(session, MPI_T_PVAR_ALL_HANDLES));
    pass_on(128);
    CHECK(value(a, next) == 64 && value(b, next) == 164 && value(count, next) == 5);
    CHECK(!MPI_T_pvar_reset(session, MPI_T_PVAR_ALL_HANDLES) && value(b, next) == 0);

    MPI_T_pvar_session other;
    CHECK(!MPI_T_pvar_session_create(&other) && MPI_T_pvar_read(other, a, values) == MPI_T_ERR_INVALID_HANDLE);
    CHECK(!MPI_T_pvar_session_free(&other) && MPI_T_pvar_start(other, a) == MPI_T_ERR_INVALID_SESSION);
    CHECK(!MPI_T_pvar_handle_free(session, &a) && a == MPI_T_PVAR_HANDLE_NULL);
}

static void check_one_sided(void) {
    MPI_T_pvar_handle sent = per_peer("osc_monitoring_messages_sent_count"), sent_size = per_peer("osc_monitoring_messages_sent_size");
    MPI_T_pvar_handle got = per_peer("osc_monitoring_messages_recv_count"), got_size = per_peer("osc_monitoring_messages_recv_size");
    MPI_Win window;
    char *base;
    MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES);
    MPI_Win_allocate(64, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
    MPI_Win_fence(0, window);
    MPI_Put(data, 10, MPI_BYTE, next, 0, 10, MPI_BYTE, window);
    MPI_Get(scratch, 20, MPI_BYTE, next, 32, 20, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    CHECK(value(sent, next) == 2 && value(sent_size, next) == 10 && value(got, next) == 1 && value(got_size, next) == 20);
}

static void watch_class(const char *class, MPI_T_pvar_handle handles[2], MPI_Comm comm) {
    char name[NAME];
    sprintf(name, "coll_monitoring_%s_count", class);
    handles[0] = watch(name, MPI_T_PVAR_CLASS_COUNTER, comm, 1);
    sprintf(name, "coll_monitoring_%s_size", class);
    handles[1] = watch(name, MPI_T_PVAR_CLASS_AGGREGATE, comm, 1);
}

static void check_collectives(void) {
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_T_pvar_handle o2a[2], a2o[2], a2a[2], count = per_peer("coll_monitoring_messages_count");
    MPI_T_pvar_handle size = watch("coll_monitoring_messages_size", MPI_T_PVAR_CLASS_SIZE, reversed, RANKS);
    watch_class("o2a", o2a, reversed);
    watch_class("a2o", a2o, reversed);
    watch_class("a2a", a2a, reversed);
    MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES);

    /* World rank 2 is rank 0 of reversed, and the root. */
    MPI_Bcast(data, 10, MPI_BYTE, 0, reversed);
    MPI_Gatherv(data, 3 - rank, MPI_BYTE, scratch, (int[]){1, 2, 3}, (int[]){0, 8, 16}, MPI_BYTE, 0, reversed);
    MPI_Scan(data, scratch, 100, MPI_BYTE, MPI_BOR, reversed);
    MPI_Allreduce(data, scratch, 40, MPI_BYTE, MPI_BOR, MPI_COMM_WORLD);
    if (rank == 2) {
        CHECK(value(o2a[0], 0) == 1 && value(o2a[1], 0) == 20 && value(a2o[0], 0) == 1 && value(a2o[1], 0) == 5);
        CHECK(value(a2a[0], 0) == 1 && value(a2a[1], 0) == 200);
        CHECK(value(size, 0) == 0 && value(size, 1) == 152 && value(size, 2) == 153 && value(count, 0) == 4 && value(count, 2) == 0);
    } else if (rank == 1) {
        CHECK(value(o2a[0], 0) == 0 && value(a2o[0], 0) == 0 && value(a2a[1], 0) == 100);
        CHECK(value(size, 0) == 40 && value(size, 1) == 0 && value(size, 2) == 140);
    }
}

int main(void) {
    check_listing();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    next = (rank + 1) % RANKS;
    CHECK(!MPI_T_pvar_session_create(&session));
    check_life_cycle();
    check_one_sided();
    check_collectives();
    CHECK(!MPI_T_pvar_session_free(&session) && !MPI_T_finalize());
    puts("ok");
    return MPI_Finalize();
}
