/* Makes calls whose number and bytes the test knows. The argument is "messages",
 * "files", or "fewer-files" to leave out the nonblocking collectives of MPI-IO. */
#include "program.h"

/* Enough for a site to run out of credit, and so go every way through its wrapper. */
#define OFTEN(statement) for (int i = 0; i < 3000; i++) { statement; }

static int data[100];

static void messages(void) {
    MPI_Comm comm = MPI_COMM_WORLD;
    MPI_Request requests[2], null = MPI_REQUEST_NULL;
    int flag, index;
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    OFTEN(MPI_Isend(data, 3, MPI_INT, 0, 0, comm, requests); MPI_Probe(0, 0, comm, MPI_STATUS_IGNORE);
          MPI_Recv(data + 50, 9, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE); MPI_Wait(requests, MPI_STATUS_IGNORE));
    OFTEN(MPI_Test(&null, &flag, MPI_STATUS_IGNORE); MPI_Testany(1, &null, &index, &flag, MPI_STATUS_IGNORE);
          MPI_Iprobe(0, 0, comm, &flag, MPI_STATUS_IGNORE));
    OFTEN(MPI_Send(data, 5, MPI_INT, MPI_PROC_NULL, 0, comm));
    /* Every other one fails. */
    OFTEN(MPI_Irecv(data + 50, 9, MPI_INT, i % 2 ? 7 : 0, 0, comm, requests);
          assert(!MPI_Ssend(data, 2, MPI_INT, 0, i % 2 ? -5 : 0, comm) == !(i % 2)); MPI_Waitany(1, i % 2 ? &null : requests, &index, MPI_STATUS_IGNORE));
    MPI_Recv_init(data + 50, 9, MPI_INT, 0, 0, comm, requests);
    MPI_Send_init(data, 7, MPI_INT, 0, 0, comm, requests + 1);
    OFTEN(MPI_Startall(2, requests); MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    OFTEN(MPI_Allreduce(data, data + 50, 1, MPI_INT, MPI_SUM, comm));
}

#define DONE(call) assert((call) == MPI_SUCCESS)
#define AWAITED(call) (DONE(call), DONE(MPI_Wait(&request, MPI_STATUS_IGNORE)))
#define COLLECTIVE(call) (has_all_forms ? AWAITED(call) : (void)0)

/* The forms move 1, 2, 3... ints. */
#define ALL_FORMS(verb)                                                                    \
    DONE(MPI_File_##verb(file, data, 1, MPI_INT, MPI_STATUS_IGNORE));                      \
    DONE(MPI_File_##verb##_all(file, data, 2, MPI_INT, MPI_STATUS_IGNORE));                \
    DONE(MPI_File_##verb##_at(file, 0, data, 3, MPI_INT, MPI_STATUS_IGNORE));              \
    DONE(MPI_File_##verb##_at_all(file, 0, data, 4, MPI_INT, MPI_STATUS_IGNORE));          \
    DONE(MPI_File_##verb##_shared(file, data, 5, MPI_INT, MPI_STATUS_IGNORE));             \
    DONE(MPI_File_##verb##_ordered(file, data, 6, MPI_INT, MPI_STATUS_IGNORE));            \
    AWAITED(MPI_File_i##verb(file, data, 7, MPI_INT, &request));                           \
    COLLECTIVE(MPI_File_i##verb##_all(file, data, 8, MPI_INT, &request));                  \
    AWAITED(MPI_File_i##verb##_at(file, 0, data, 9, MPI_INT, &request));                   \
    COLLECTIVE(MPI_File_i##verb##_at_all(file, 0, data, 10, MPI_INT, &request));           \
    AWAITED(MPI_File_i##verb##_shared(file, data, 11, MPI_INT, &request));                 \
    DONE(MPI_File_##verb##_all_begin(file, data, 12, MPI_INT));                            \
    DONE(MPI_File_##verb##_all_end(file, data, MPI_STATUS_IGNORE));                        \
    DONE(MPI_File_##verb##_at_all_begin(file, 0, data, 13, MPI_INT));                      \
    DONE(MPI_File_##verb##_at_all_end(file, data, MPI_STATUS_IGNORE));                     \
    DONE(MPI_File_##verb##_ordered_begin(file, data, 14, MPI_INT));                        \
    DONE(MPI_File_##verb##_ordered_end(file, data, MPI_STATUS_IGNORE))

static void files(int has_all_forms) {
    MPI_File file;
    MPI_Request request;
    DONE(MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
    DONE(MPI_File_set_size(file, 1000));
    ALL_FORMS(write);
    DONE(MPI_File_sync(file));
    DONE(MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL));
    ALL_FORMS(read);
    DONE(MPI_File_read_at(file, 980, data, 100, MPI_INT, MPI_STATUS_IGNORE)); /* 20 bytes are left */
    assert(MPI_File_write_at(file, 0, data, -1, MPI_INT, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    DONE(MPI_File_close(&file));
}

static void run(const char *how) { strcmp(how, "messages") ? files(!strcmp(how, "files")) : messages(); }
