/* Rank 0 completes awkward requests in every way, and prints all that a program can see of it.
 * The argument is how errors are handled. */
#include "program.h"

enum { COUNT = 5 };
enum completion { WAITALL, WAITALL_OF_ONE, TESTALL, WAITANY, WAITSOME, WAIT, COMPLETIONS };
enum { TRUNCATED = 1, WILDCARD = 2, PERSISTENT = 4, IGNORED = 8, GENERALIZED = 16, EARLY = 32, VARIANTS = 64 };

static int handled, queried, freed;

static void handle(MPI_Comm *comm, int *error, ...) { (void)comm, (void)error, handled++; }
static int release(void *state) { return (void)state, freed++, MPI_SUCCESS; }
static int cancel(void *state, int complete) { return (void)state, (void)complete, MPI_SUCCESS; }

static int query(void *state, MPI_Status *status) {
    (void)state, queried++;
    status->MPI_SOURCE = status->MPI_TAG = 77;
    MPI_Status_set_cancelled(status, 0);
    return MPI_Status_set_elements(status, MPI_BYTE, 0);
}

static int class_of(int error) {
    MPI_Error_class(error, &error);
    return error;
}

static int complete(enum completion how, MPI_Request *requests, MPI_Status *statuses) {
    int error = 0, done = 0, indices[COUNT];
    switch (how) {
    case WAITALL: return MPI_Waitall(COUNT, requests, statuses);
    case WAITALL_OF_ONE:
        error = MPI_Waitall(1, requests, statuses);
        MPI_Waitall(COUNT - 1, requests + 1, MPI_STATUSES_IGNORE);
        return error;
    case TESTALL:
        while (!done && !error)
            error = MPI_Testall(COUNT, requests, &done, statuses);
        return error;
    case WAITANY:
        while (done != MPI_UNDEFINED && !error)
            error = MPI_Waitany(COUNT, requests, &done, statuses);
        return error;
    case WAITSOME:
        while (done != MPI_UNDEFINED && !error)
            error = MPI_Waitsome(COUNT, requests, &done, indices, statuses);
        return error;
    default:
        for (int i = 0; i < COUNT && !error; i++)
            error = MPI_Wait(&requests[i], statuses);
        return error;
    }
}

/* The first request's message is the last to come, so that what a failure leaves does not depend on timing. */
static void receive(enum completion how, int variant) {
    int values[3] = {0}, own = 5;
    MPI_Request requests[COUNT] = {[2] = MPI_REQUEST_NULL, [4] = MPI_REQUEST_NULL};
    MPI_Status statuses[COUNT] = {0};
    handled = queried = freed = 0;
    (variant & PERSISTENT ? MPI_Recv_init : MPI_Irecv)(values, 1, MPI_INT, variant & WILDCARD ? MPI_ANY_SOURCE : 1, 1, MPI_COMM_WORLD, requests);
    if (variant & PERSISTENT)
        MPI_Start(requests);
    MPI_Irecv(values + 1, 1, MPI_INT, MPI_ANY_SOURCE, 2, MPI_COMM_SELF, requests + 1);
    MPI_Send(&own, 1, MPI_INT, 0, 2, MPI_COMM_SELF);
    MPI_Send_init(values + 2, 1, MPI_INT, 0, 3, MPI_COMM_WORLD, requests + 3); /* stays inactive */
    if (variant & GENERALIZED) {
        MPI_Grequest_start(query, release, cancel, NULL, requests + 4);
        MPI_Grequest_complete(requests[4]);
    }
    MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
    if (variant & EARLY)
        MPI_Recv(NULL, 0, MPI_INT, 1, 4, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    int error = complete(how, requests, variant & IGNORED ? MPI_STATUSES_IGNORE : statuses);
    printf("call %d variant %d: error %d handled %d queried %d freed %d values %d %d", how, variant, class_of(error), handled,
           how == TESTALL ? !!queried : queried, freed, variant & TRUNCATED ? 0 : values[0], values[1]);
    for (int i = 0; i < COUNT; i++) {
        printf(" | %s", requests[i] == MPI_REQUEST_NULL ? "null" : "kept");
        if (how == WAITALL)
            printf(" %d %d %d", statuses[i].MPI_SOURCE, statuses[i].MPI_TAG, class_of(statuses[i].MPI_ERROR));
    }
    puts("");
}

static void send(int variant) {
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (!(variant & EARLY))
        nap(2);
    MPI_Send((int[]){7, 8}, variant & TRUNCATED ? 2 : 1, MPI_INT, 0, 1, MPI_COMM_WORLD);
    if (variant & EARLY)
        MPI_Send(NULL, 0, MPI_INT, 0, 4, MPI_COMM_WORLD);
}

static void run(const char *how) {
    MPI_Errhandler handler = MPI_ERRORS_RETURN;
    int is_fatal = !strcmp(how, "fatal");
    if (!is_fatal && strcmp(how, "return"))
        MPI_Comm_create_errhandler(handle, &handler);
#ifdef MPICH
    if (!strcmp(how, "mpi1"))
        MPI_Errhandler_set(MPI_COMM_WORLD, handler);
    else
#endif
    if (!is_fatal)
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    for (enum completion completion = 0; completion < COMPLETIONS; completion++)
        for (int variant = 0; variant < VARIANTS; variant += 1 + is_fatal)
            rank ? send(variant) : receive(completion, variant);
    int index = 0, done = 0;
    if (!rank) {
        int all = MPI_Waitall(0, NULL, MPI_STATUSES_IGNORE), any = MPI_Waitany(0, (MPI_Request[1]){0}, &index, MPI_STATUS_IGNORE);
        int some = MPI_Waitsome(0, NULL, &done, NULL, MPI_STATUSES_IGNORE);
        printf("none: %d %d %d %d %d\n", all, any, some, index, done);
    }
}
