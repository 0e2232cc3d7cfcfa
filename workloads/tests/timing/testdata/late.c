/* Rank 0 waits for ranks 1 and 2 in one way after another, each in a phase of its own. Rank 2 is
 * late. The argument "reversed" has them do so on a communicator that numbers them otherwise. */
#include "program.h"

enum { LATE_MS = 250, GO = 99, PUNCTUAL = 1, LATE = 2 };

static MPI_Comm comm = MPI_COMM_WORLD;
static int in_comm[3] = {0, 1, 2};
static MPI_Win window;
static MPI_Request requests[2];
static int64_t waited;
static int64_t delay; /* how late a busy machine has made the punctual rank */

#define WAIT(call) (waited += TIME(call))

static void end_phase(const char *name);

/* The others start only when rank 0 is about to wait. Until then they sleep, in a phase of its own, to leave it the cores. */
static void start(void) {
    if (rank == 0)
        end_phase("-");
    int64_t began = now();
    for (int other = LATE; rank == 0 && other > 0; other--)
        MPI_Send(&began, 1, MPI_INT64_T, other, GO, MPI_COMM_WORLD);
    for (int found = rank == 0; !found; nap(1))
        MPI_Iprobe(0, GO, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    if (rank)
        MPI_Recv(&began, 1, MPI_INT64_T, 0, GO, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank)
        end_phase("-");
    if (rank == PUNCTUAL)
        delay += now() - began;
    if (rank == LATE)
        nap(LATE_MS);
}

/* Returns true on rank 0, which has two messages to receive. */
static int others_send(void) {
    start();
    if (rank)
        MPI_Send(NULL, 0, MPI_INT, in_comm[0], 0, comm);
    return rank == 0;
}

static int source(int i, int is_wild) { return is_wild ? MPI_ANY_SOURCE : in_comm[1 + i]; }

static int posted(int is_wild) {
    for (int i = 0; rank == 0 && i < 2; i++)
        MPI_Irecv(NULL, 0, MPI_INT, source(i, is_wild), 0, comm, &requests[i]);
    return others_send();
}

static void receive(int is_wild) {
    for (int i = 0, receives = others_send(); receives && i < 2; i++)
        WAIT(MPI_Recv(NULL, 0, MPI_INT, source(i, is_wild), 0, comm, MPI_STATUS_IGNORE));
}

static void probe(int is_wild) {
    for (int i = 0, receives = others_send(); receives && i < 2; i++) {
        WAIT(MPI_Probe(source(i, is_wild), 0, comm, MPI_STATUS_IGNORE));
        MPI_Recv(NULL, 0, MPI_INT, source(i, is_wild), 0, comm, MPI_STATUS_IGNORE);
    }
}

static void wait_each(int is_wild) {
    for (int i = 0, receives = posted(is_wild); receives && i < 2; i++)
        WAIT(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
}

static void wait_all(int is_wild) {
    MPI_Status statuses[2];
    if (posted(is_wild))
        WAIT(MPI_Waitall(2, requests, is_wild ? MPI_STATUSES_IGNORE : statuses));
}

static void wait_any(int is_wild) {
    for (int i = 0, index, receives = posted(is_wild); receives && i < 2; i++)
        WAIT(MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE));
}

static void wait_some(int is_wild) {
    for (int left = 2 * posted(is_wild), done, indices[2]; left; left -= done)
        WAIT(MPI_Waitsome(2, requests, &done, indices, MPI_STATUSES_IGNORE));
}

static void persistent(void) {
    for (int i = 0; rank == 0 && i < 2; i++) {
        MPI_Recv_init(NULL, 0, MPI_INT, source(i, 0), 0, comm, &requests[i]);
        MPI_Start(&requests[i]);
    }
    if (others_send())
        WAIT(MPI_Waitall(2, requests, MPI_STATUSES_IGNORE));
    for (int i = 0; rank == 0 && i < 2; i++)
        MPI_Request_free(&requests[i]);
}

static void synchronous_send(void) {
    start();
    for (int other = PUNCTUAL; rank == 0 && other <= LATE; other++)
        WAIT(MPI_Ssend(NULL, 0, MPI_INT, in_comm[other], 0, comm));
    if (rank)
        MPI_Recv(NULL, 0, MPI_INT, in_comm[0], 0, comm, MPI_STATUS_IGNORE);
}

/* The late rank holds the lock of its own window. */
static void lock(void) {
    start();
    if (rank == LATE)
        MPI_Win_unlock(in_comm[LATE], window);
    if (rank == 0)
        WAIT(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, in_comm[LATE], 0, window); MPI_Put("", 1, MPI_BYTE, in_comm[LATE], 0, 1, MPI_BYTE, window);
             MPI_Win_unlock(in_comm[LATE], window));
}

static void allreduce(void) {
    start();
    WAIT(MPI_Allreduce(MPI_IN_PLACE, (int[]){1}, 1, MPI_INT, MPI_SUM, comm));
}

static void barrier(void) {
    start();
    WAIT(MPI_Barrier(comm));
}

/* Rank 0 waits for rank 1, which waits for rank 2. */
static void chain(void) {
    start();
    if (rank != LATE)
        WAIT(MPI_Recv(NULL, 0, MPI_INT, in_comm[rank + 1], 0, comm, MPI_STATUS_IGNORE));
    if (rank)
        MPI_Send(NULL, 0, MPI_INT, in_comm[rank - 1], 0, comm);
}

static void end_phase(const char *name) {
    static int number;
    char label[40];
    snprintf(label, sizeof label, "%d:%s", ++number, name);
    if (rank != LATE)
        report(label, rank ? delay : waited);
    waited = delay = 0;
    MPI_Pcontrol(2);
}

#define PHASE(call) (call, end_phase(#call))

static void run(const char *how) {
    if (!strcmp(how, "reversed")) {
        MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm);
        in_comm[0] = 2, in_comm[2] = 0;
    }
    void *base;
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, comm, &base, &window);
    if (rank == LATE)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, in_comm[LATE], 0, window);
    MPI_Barrier(comm);
    end_phase("-");
    PHASE(lock());
    MPI_Win_free(&window);
    end_phase("-");
    void (*const receivers[])(int) = {receive, probe, wait_each, wait_all, wait_any, wait_some};
    const char *names[][2] = {{"recv", "wild-recv"},       {"probe", "wild-probe"},     {"wait", "wild-wait"},
                              {"waitall", "wild-waitall"}, {"waitany", "wild-waitany"}, {"waitsome", "wild-waitsome"}};
    for (int i = 0; i < 2 * LENGTH(receivers); i++) {
        receivers[i / 2](i % 2);
        end_phase(names[i / 2][i % 2]);
    }
    PHASE(persistent());
    PHASE(synchronous_send());
    PHASE(allreduce());
    PHASE(barrier());
    PHASE(chain());
}
