/* Times calls that a monitor slows down. Prints "name value" lines: in ns per call the fastest
 * of many short trials, and as NAME-mean their mean; for the flush the median in ms. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TRIALS = 1500, SPACED_TRIALS = 100, CALLS = 640, HANDLES = 64, FLUSHES = 21 };

static MPI_Comm comms[HANDLES];
static MPI_Datatype types[HANDLES];
static MPI_Win window;
static long out = 1, in;

/* The receive is posted first, since a send to self need not be buffered.
 * Inlining gives each probe call sites of its own. */
static inline __attribute__((always_inline)) void to_self(MPI_Datatype send_type, MPI_Datatype receive_type, MPI_Comm comm) {
    MPI_Request request;
    MPI_Irecv(&in, 1, receive_type, 0, 0, comm, &request);
    MPI_Send(&out, 1, send_type, 0, 0, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void message(void) {
    for (int i = 0; i < CALLS; i++)
        to_self(MPI_LONG, MPI_LONG, MPI_COMM_WORLD);
}

static void rotate(void) {
    for (int i = 0; i < CALLS; i++)
        to_self(types[i % HANDLES], types[i % HANDLES], comms[i % HANDLES]);
}

/* The order is new in each trial, so that neither a monitor nor the processor can learn it. */
static void shuffle(void) {
    static unsigned state = 1;
    for (int i = 0; i < CALLS; i++) {
        int pick = (state = state * 1664525 + 1013904223) >> 16 & (HANDLES - 1);
        to_self(types[pick], types[pick], comms[pick]);
    }
}

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void work(void) {
    for (long until = now() + 10000; now() < until;)
        ;
}

/* A monitor has the time to clock each of these calls. */
static void spaced(void) {
    for (int i = 0; i < CALLS / 4; i++) {
        MPI_Request requests[2];
        work(), MPI_Irecv(&in, 1, MPI_LONG, 0, 0, MPI_COMM_WORLD, &requests[0]);
        work(), MPI_Isend(&out, 1, MPI_LONG, 0, 0, MPI_COMM_WORLD, &requests[1]);
        work(), MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        work(), MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    }
}

static void allreduce(void) {
    for (int i = 0; i < CALLS; i++)
        MPI_Allreduce(&out, &in, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
}

static void put(void) {
    for (int i = 0; i < CALLS; i++)
        MPI_Put(&out, 1, MPI_LONG, 0, 0, 1, MPI_LONG, window);
    MPI_Win_flush(0, window);
}

/* A step makes a datatype, uses it once and frees it, beside messages of 16 lasting types. */
static void churn(void) {
    enum { IN_STEP = 16 };
    for (int step = 0; step < CALLS / IN_STEP; step++) {
        MPI_Datatype passing;
        MPI_Type_contiguous(sizeof out, MPI_BYTE, &passing);
        MPI_Type_commit(&passing);
        for (int i = 0; i < IN_STEP; i++)
            to_self(i ? types[i] : passing, types[i], MPI_COMM_WORLD);
        MPI_Type_free(&passing);
    }
}

struct probe {
    const char *name;
    void (*calls)(void);
    double best, sum;
};

/* The probes take turns for a second or so, in which each should find the machine quiet. */
static void report(struct probe *probes, int count, int trials, int rank) {
    for (int trial = 0; trial < trials; trial++)
        for (struct probe *p = probes; p < probes + count; p++) {
            double start = MPI_Wtime();
            p->calls();
            double time = MPI_Wtime() - start;
            p->best = trial == 0 || time < p->best ? time : p->best;
            p->sum += time;
        }
    for (struct probe *p = probes; p < probes + count && rank == 0; p++)
        printf("%s %f\n%s-mean %f\n", p->name, p->best * 1e9 / CALLS, p->name, p->sum / trials * 1e9 / CALLS);
}

static int ascending(const void *a, const void *b) { return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b); }

static void report_flush(void) {
    MPI_T_pvar_session session;
    MPI_T_pvar_handle flush;
    int index;
    double times[FLUSHES];
    MPI_T_init_thread(MPI_THREAD_SINGLE, &(int){0});
    if (MPI_T_pvar_get_index("pml_monitoring_flush", MPI_T_PVAR_CLASS_GENERIC, &index))
        MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_T_pvar_session_create(&session);
    MPI_T_pvar_handle_alloc(session, index, NULL, &flush, &(int){0});
    for (int i = 0; i < FLUSHES; i++) {
        char prefix[32];
        rotate();
        sprintf(prefix, "phase_%d", i);
        MPI_T_pvar_write(session, flush, prefix);
        double start = MPI_Wtime();
        MPI_T_pvar_stop(session, flush);
        times[i] = (MPI_Wtime() - start) * 1e3;
    }
    printf("first-flush %f\n", times[0]);
    qsort(times + 1, FLUSHES - 1, sizeof *times, ascending);
    printf("flush %f\n", times[FLUSHES / 2]);
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size > 1) {
        report(&(struct probe){"allreduce-2", allreduce, 0, 0}, 1, TRIALS, rank);
        return MPI_Finalize();
    }
    /* In a job of its own, since the other probes use up gomon's budget for timing. */
    if (argc > 1 && !strcmp(argv[1], "spaced")) {
        report(&(struct probe){"spaced", spaced, 0, 0}, 1, SPACED_TRIALS, rank);
        printf("sent %d\n", SPACED_TRIALS * CALLS / 4);
        return MPI_Finalize();
    }

    for (int i = 0; i < HANDLES; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        MPI_Type_contiguous(sizeof out, MPI_BYTE, &types[i]);
        MPI_Type_commit(&types[i]);
    }
    long *memory;
    MPI_Win_allocate(sizeof out, sizeof out, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    MPI_Win_lock_all(0, window);
    struct probe probes[] = {{"message", message, 0, 0}, {"allreduce", allreduce, 0, 0}, {"rotation", rotate, 0, 0}, {"shuffle", shuffle, 0, 0},
                             {"put", put, 0, 0}, {"churn", churn, 0, 0}};
    report(probes, sizeof probes / sizeof *probes, TRIALS, rank);
    printf("sent %d\n", 4 * TRIALS * CALLS + (argc > 1 ? FLUSHES * CALLS : 0));
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);

    if (argc > 1)
        report_flush();
    for (int i = 0; i < HANDLES; i++)
        MPI_Type_free(&types[i]);
    return MPI_Finalize();
}
