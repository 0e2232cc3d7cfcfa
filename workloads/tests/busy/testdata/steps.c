/* steps SECONDS WORK_NS [EVERY LATE_NS]
 * Each rank binds itself to a core, and in each step works and then exchanges a word around a ring.
 * Once in EVERY steps, rank 1 works LATE_NS more. Each rank prints what its own clock says, as
 * "RANK WALL IN_MPI WAITING_FOR_A_CORE" in ns. */
#define _GNU_SOURCE
#include <assert.h>
#include <limits.h>
#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* The time between two readings holds one reading's own. */
static long cost_of_reading(void) {
    enum { READINGS = 100 };
    long least = LONG_MAX;
    for (int trial = 0; trial < 100; trial++) {
        long began = now(), ended = began;
        for (int i = 0; i < READINGS; i++)
            ended = now();
        least = ended - began < least ? ended - began : least;
    }
    return least / READINGS;
}

static long core_wait(void) {
    long running, waiting;
    FILE *file = fopen("/proc/self/schedstat", "r");
    assert(file && fscanf(file, "%ld %ld", &running, &waiting) == 2);
    fclose(file);
    return waiting;
}

static void bind_to_core(int nth) {
    cpu_set_t allowed, own;
    assert(!sched_getaffinity(0, sizeof allowed, &allowed) && nth < CPU_COUNT(&allowed));
    int core = 0;
    while (!CPU_ISSET(core, &allowed) || nth--)
        core++;
    CPU_ZERO(&own);
    CPU_SET(core, &own);
    assert(!sched_setaffinity(0, sizeof own, &own));
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    bind_to_core(rank);
    long length = atof(argv[1]) * 1e9, work = atol(argv[2]), every = argc > 3 ? atol(argv[3]) : 0, late = every ? atol(argv[4]) : 0;
    long reading = cost_of_reading(), waited = core_wait(), began = now(), time = began, in_mpi = 0;
    /* Rank 0 names the last step, early enough for that to go round the ring. */
    for (long step = 1, last = 0, heard; !last || step <= last; step++) {
        if (rank == 0 && !last && time - began > length)
            last = step + size;
        for (long until = time + work + (rank == 1 && every && step % every == 0 ? late : 0); time < until;)
            time = now();
        long called = time;
        MPI_Sendrecv(&last, 1, MPI_LONG, (rank + 1) % size, 0, &heard, 1, MPI_LONG, (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        time = now();
        in_mpi += time - called - reading;
        last = last ? last : heard;
    }
    printf("%d %ld %ld %ld\n", rank, time - began, in_mpi, core_wait() - waited);
    return MPI_Finalize();
}
