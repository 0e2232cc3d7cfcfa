/* Rank 0 computes, sleeps, and has a thread compute and end, in a phase each. Then it waits in MPI_Finalize for rank 1. */
#include <pthread.h>

#include "program.h"

static int64_t cpu_time(void) {
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static void *compute(void *unused) {
    for (int64_t end = cpu_time() + 200 * MS; cpu_time() < end;)
        continue;
    return unused;
}

static MPI_T_pvar_session session;
static MPI_T_pvar_handle flush;

static void find_flush(void) {
    int provided, index, count;
    MPI_Comm world = MPI_COMM_WORLD;
    assert(!MPI_T_init_thread(MPI_THREAD_SINGLE, &provided) && !MPI_T_pvar_get_index("pml_monitoring_flush", MPI_T_PVAR_CLASS_GENERIC, &index));
    assert(!MPI_T_pvar_session_create(&session) && !MPI_T_pvar_handle_alloc(session, index, &world, &flush, &count));
}

static void run(const char *how) {
    const char *phases[] = {"computing", "asleep", "threaded"};
    int64_t first = cpu_time(), flushes = !strcmp(how, "flushed");
    compute(NULL); /* in no phase of MPI_T, whose first begins with the handle */
    if (flushes)
        find_flush();
    for (int i = 0; i < LENGTH(phases) && rank == 0; i++) {
        assert(!flushes || !MPI_T_pvar_start(session, flush));
        int64_t before = cpu_time();
        pthread_t thread;
        if (i == 0)
            compute(NULL);
        else if (i == 1)
            nap(200);
        else
            assert(!pthread_create(&thread, NULL, compute, NULL) && !pthread_join(thread, NULL));
        report(phases[i], cpu_time() - before);
        assert(!flushes || (!MPI_T_pvar_write(session, flush, phases[i]) && !MPI_T_pvar_stop(session, flush)));
    }
    if (rank == 1)
        nap(1000);
    report("prof/output", cpu_time() - first);
}
