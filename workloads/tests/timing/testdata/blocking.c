/* Makes, on two ranks, the calls outside the usual sends, receives and collectives that can wait.
 * Around each it reports the call, its time, and the time for which the rank had no core.
 * Whatever only sets the scene goes by a PMPI_ name, which gomon does not count.
 * The argument "no-port" leaves out MPI_Open_port and MPI_Close_port. */
#include "program.h"
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#if MPI_VERSION * 10 + MPI_SUBVERSION >= 41
#define HAS_MPI_4_1
#elif defined OLDER_HEADER
/* The library has MPI 4.1's calls, but the header that it is tested with does not. */
#define HAS_MPI_4_1
#define BUFFER_OF(Owner) \
    int MPI_##Owner##_attach_buffer(MPI_##Owner, void *, int), MPI_##Owner##_flush_buffer(MPI_##Owner), \
        MPI_##Owner##_iflush_buffer(MPI_##Owner, MPI_Request *), MPI_##Owner##_detach_buffer(MPI_##Owner, void *, int *), \
        MPI_##Owner##_detach_buffer_c(MPI_##Owner, void *, MPI_Count *)
BUFFER_OF(Comm);
BUFFER_OF(Session);
int MPI_Buffer_flush(void), MPI_Buffer_iflush(MPI_Request *);
int MPI_Request_get_status_all(int, const MPI_Request *, int *, MPI_Status *);
int MPI_Request_get_status_any(int, const MPI_Request *, int *, int *, MPI_Status *);
int MPI_Request_get_status_some(int, const MPI_Request *, int *, int *, MPI_Status *);
#endif

#define WORLD MPI_COMM_WORLD
#define DONE(call) assert((call) == MPI_SUCCESS)

enum { LATE_MS = 200, LARGE = 4 << 20 };

static int64_t without_core_before;

/* Rank 0 starts to sleep only once rank 1 is on its way to the call. */
static void stagger(void) {
    PMPI_Barrier(WORLD);
    without_core_before = time_without_core();
    if (rank == 1) {
        PMPI_Send(NULL, 0, MPI_INT, 0, 9, WORLD);
    } else {
        PMPI_Recv(NULL, 0, MPI_INT, 1, 9, WORLD, MPI_STATUS_IGNORE);
        nap(LATE_MS);
    }
}

static void report_call(const char *function, int64_t time) {
    int64_t without_core = time_without_core();
    printf("call %d %s %lld %lld\n", rank, function, (long long)time, (long long)(without_core - without_core_before));
    fflush(stdout);
    without_core_before = without_core;
}

#define TRY(function, ...) ({ int error_; report_call(#function, TIME(error_ = function(__VA_ARGS__))); error_; })
#define CALL(...) DONE(TRY(__VA_ARGS__))
#define LATE(...) (stagger(), CALL(__VA_ARGS__))

static MPI_Info hint(const char *key, const char *value) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}

static void files(void) {
    MPI_File file;
    MPI_Offset offset;
    DONE(PMPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
    LATE(MPI_File_set_atomicity, file, 0);
    LATE(MPI_File_set_info, file, hint("cb_buffer_size", "1048576"));
    /* A library asks for the size and the position itself in these. */
    CALL(MPI_File_preallocate, file, 100);
    CALL(MPI_File_seek_shared, file, -30, MPI_SEEK_END);
    CALL(MPI_File_seek_shared, file, 10, MPI_SEEK_CUR);
    CALL(MPI_File_get_position_shared, file, &offset);
    assert(offset == 80);
    CALL(MPI_File_get_size, file, &offset);
    assert(offset == 100);
    CALL(MPI_File_seek, file, INT64_C(1) << 33, MPI_SEEK_END);
    DONE(MPI_File_get_position(file, &offset));
    assert(offset == (INT64_C(1) << 33) + 100);
    DONE(PMPI_File_close(&file));
}

static void hints_and_windows(void) {
    static int exposed[1024];
    MPI_Win win;
    LATE(MPI_Comm_set_info, WORLD, hint("mpi_assert_no_any_tag", "true"));
    DONE(PMPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &win));
    LATE(MPI_Win_set_info, win, hint("no_locks", "false"));
    CALL(MPI_Win_attach, win, exposed, sizeof exposed);
    CALL(MPI_Win_detach, win, exposed);
    DONE(PMPI_Win_free(&win));
}

/* Some libraries have no ports, or no server for names. A call that fails counts too. */
static void names(int may_open) {
    char port[MPI_MAX_PORT_NAME] = "none", found[MPI_MAX_PORT_NAME];
    const char *service = rank ? "one" : "zero";
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    int is_open = may_open && !MPI_Open_port(MPI_INFO_NULL, port);
    TRY(MPI_Publish_name, service, MPI_INFO_NULL, port);
    if (!TRY(MPI_Lookup_name, service, MPI_INFO_NULL, found))
        assert(!strncmp(found, port, 4));
    TRY(MPI_Unpublish_name, service, MPI_INFO_NULL, port);
    if (is_open)
        CALL(MPI_Close_port, port);
}

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
static void partitions(void) {
    int data[4] = {rank, rank, rank, rank};
    MPI_Request request;
    if (rank == 1)
        DONE(PMPI_Psend_init(data, 4, 1, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request));
    else
        DONE(PMPI_Precv_init(data, 4, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request));
    DONE(PMPI_Start(&request));
    if (rank == 1) {
        CALL(MPI_Pready, 0, request);
        CALL(MPI_Pready_range, 1, 2, request);
        CALL(MPI_Pready_list, 1, (int[]){3}, request);
    }
    DONE(PMPI_Wait(&request, MPI_STATUS_IGNORE));
    assert(data[0] + data[1] + data[2] + data[3] == 4);
    DONE(PMPI_Request_free(&request));
}

static void process_sets(MPI_Session session, MPI_Group *world) {
    char name[256];
    int count, length = sizeof name;
    MPI_Info info;
    CALL(MPI_Session_get_num_psets, session, MPI_INFO_NULL, &count);
    CALL(MPI_Session_get_nth_pset, session, MPI_INFO_NULL, 0, &length, name);
    assert(count >= 2 && !strncmp(name, "mpi://", 6));
    CALL(MPI_Session_get_pset_info, session, "mpi://WORLD", &info);
    CALL(MPI_Group_from_session_pset, session, "mpi://WORLD", world);
}
#endif

#ifdef HAS_MPI_4_1
static char message[LARGE], room[2 * LARGE];

/* Rank 1 makes the call with a message in its buffer that rank 0 is late to receive. */
#define WITH_MESSAGE(comm, ...)                                                       \
    if (rank == 1) {                                                                  \
        DONE(PMPI_Bsend(message, LARGE, MPI_CHAR, 0, 0, comm));                       \
        LATE(__VA_ARGS__);                                                            \
    } else {                                                                          \
        stagger();                                                                    \
        DONE(PMPI_Recv(message, LARGE, MPI_CHAR, 1, 0, comm, MPI_STATUS_IGNORE));     \
    }

/* What follows the names is the owner of the buffer, if it has one. */
#define EMPTY_EACH_WAY(comm, attach, flush, iflush, detach, ...)                      \
    DONE(attach(__VA_ARGS__ __VA_OPT__(,) room, sizeof room));                        \
    WITH_MESSAGE(comm, flush, __VA_ARGS__)                                            \
    CALL(iflush, __VA_ARGS__ __VA_OPT__(,) &request);                                 \
    DONE(PMPI_Wait(&request, MPI_STATUS_IGNORE));                                     \
    WITH_MESSAGE(comm, detach, __VA_ARGS__ __VA_OPT__(,) &address, &size)             \
    if (rank == 1)                                                                    \
        DONE(attach(__VA_ARGS__ __VA_OPT__(,) room, sizeof room));                    \
    WITH_MESSAGE(comm, detach##_c, __VA_ARGS__ __VA_OPT__(,) &address, &large_size)   \
    assert(rank == 0 || (address == room && size == sizeof room && large_size == sizeof room))

static void buffers(MPI_Session session, MPI_Group world) {
    MPI_Comm of_session;
    MPI_Request request;
    MPI_Count large_size = 0;
    void *address = NULL;
    int size = 0;
    DONE(PMPI_Comm_create_from_group(world, "buffers", MPI_INFO_NULL, MPI_ERRORS_RETURN, &of_session));
    EMPTY_EACH_WAY(WORLD, MPI_Buffer_attach, MPI_Buffer_flush, MPI_Buffer_iflush, MPI_Buffer_detach);
    EMPTY_EACH_WAY(WORLD, MPI_Comm_attach_buffer, MPI_Comm_flush_buffer, MPI_Comm_iflush_buffer, MPI_Comm_detach_buffer, WORLD);
    EMPTY_EACH_WAY(of_session, MPI_Session_attach_buffer, MPI_Session_flush_buffer, MPI_Session_iflush_buffer, MPI_Session_detach_buffer, session);
    DONE(PMPI_Comm_free(&of_session));
}

static void statuses(void) {
    MPI_Request requests[2] = {MPI_REQUEST_NULL};
    MPI_Status found[2];
    int flag, count, indices[2];
    DONE(PMPI_Irecv(NULL, 0, MPI_INT, rank, 7, WORLD, requests + 1));
    CALL(MPI_Request_get_status_all, 2, requests, &flag, found);
    assert(!flag);
    DONE(PMPI_Ssend(NULL, 0, MPI_INT, rank, 7, WORLD));
    CALL(MPI_Request_get_status_any, 2, requests, indices, &flag, found);
    assert(flag && indices[0] == 1);
    CALL(MPI_Request_get_status_some, 2, requests, &count, indices, found);
    assert(count == 1 && indices[0] == 1 && found[0].MPI_TAG == 7);
    DONE(PMPI_Wait(requests + 1, MPI_STATUS_IGNORE));
}
#endif

/* MPICH has these names too, but its usual device aborts in them. */
#if OMPI_MAJOR_VERSION >= 5
static void fault_tolerance(void) {
    int flag = 1;
    MPI_Comm survivors;
    MPI_Group failed;
    MPI_Request request;
    LATE(MPIX_Comm_agree, WORLD, &flag);
    CALL(MPIX_Comm_iagree, WORLD, &flag, &request);
    DONE(PMPI_Wait(&request, MPI_STATUS_IGNORE));
    assert(flag == 1);
    LATE(MPIX_Comm_shrink, WORLD, &survivors);
    CALL(MPIX_Comm_get_failed, WORLD, &failed);
    CALL(MPIX_Comm_failure_ack, WORLD);
    CALL(MPIX_Comm_failure_get_acked, WORLD, &failed);
    DONE(PMPI_Comm_free(&survivors));
}
#endif

static void run(const char *how) {
    files();
    hints_and_windows();
#if OMPI_MAJOR_VERSION >= 5
    fault_tolerance();
#endif
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
    MPI_Session session;
    MPI_Group world;
    partitions();
    DONE(PMPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session));
    process_sets(session, &world);
#ifdef HAS_MPI_4_1
    statuses();
    buffers(session, world);
#endif
    MPI_Group_free(&world);
    DONE(PMPI_Session_finalize(&session));
#endif
    names(strcmp(how, "no-port"));
}
