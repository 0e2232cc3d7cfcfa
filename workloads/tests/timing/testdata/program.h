/* What the programs of this suite share. Each prints what its own clock says, as "RANK NAME NS". */
#include <assert.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MS INT64_C(1000000)
#define LENGTH(array) (int)(sizeof(array) / sizeof *(array))

static int rank;

static inline int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 * MS + time.tv_nsec;
}

/* How long this thread has waited for a core. */
static inline int64_t time_without_core(void) {
    long long waited;
    FILE *file = fopen("/proc/thread-self/schedstat", "r");
    assert(file && fscanf(file, "%*s %lld", &waited) == 1);
    fclose(file);
    return waited;
}

static inline void nap(int milliseconds) { usleep(1000 * milliseconds); }

static inline void report(const char *name, int64_t value) {
    printf("%d %s %lld\n", rank, name, (long long)value);
    fflush(stdout);
}

/* Makes the file WHAT.RANK, which holds the process id. */
static inline void announce(const char *what) {
    char name[32], draft[32];
    sprintf(name, "%s.%d", what, rank);
    sprintf(draft, "draft.%d", rank);
    FILE *file = fopen(draft, "w");
    assert(file && fprintf(file, "%d", getpid()) > 0 && !fclose(file) && !rename(draft, name));
}

/* The ns that a statement takes. */
#define TIME(statement) ({ int64_t began_ = now(); statement; now() - began_; })

static void run(const char *how);

int main(int argc, char **argv) {
    const char *how = argc > 1 ? argv[1] : "";
    int provided;
    MPI_Init_thread(NULL, NULL, strstr(how, "threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    run(how);
    return MPI_Finalize();
}
