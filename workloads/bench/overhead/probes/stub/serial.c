/* A module that is linked with stub.c. Prints the fastest of many short trials, in ns per call. */
#include <stdio.h>
#include <time.h>

enum { TRIALS = 4000, CALLS = 640 };

int MPI_Allreduce(const long *, long *, int, int, int, int);

static long nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

void measure(void) {
    long own = 1, total, best = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        long start = nanoseconds();
        for (int i = 0; i < CALLS; i++)
            MPI_Allreduce(&own, &total, 1, 0, 0, 0);
        long time = nanoseconds() - start;
        best = trial == 0 || time < best ? time : best;
    }
    printf("stub %f\n", (double)best / CALLS);
}
