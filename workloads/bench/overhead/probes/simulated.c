/* Runs on the mock, where a call costs nothing but what gomon adds. Prints
 * "name value" lines: ns per call in the fastest trial, and the peak memory of the process in MB. */
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int MPI_Init(int *, char ***), MPI_Finalize(void), MPI_Send(const void *, int, int, int, int, int);
int MPI_Allreduce(const void *, void *, int, int, int, int), MPI_Cart_create(int, int, const int *, const int *, int, int *);

enum { WORLD = 0x44000000, DOUBLE = 0x4c00080b, SUM = 0x58000003, NEIGHBORS = 26, TRIALS = 300, CALLS = 4000 * NEIGHBORS };

static int grid, ranks;
static pthread_barrier_t together;

static void allreduce(void) {
    for (int i = 0; i < CALLS; i++)
        MPI_Allreduce(NULL, NULL, 1, DOUBLE, SUM, grid);
}

static void halo(void) {
    int peers[NEIGHBORS];
    for (int i = 0; i < NEIGHBORS; i++)
        peers[i] = i * 10007 % ranks;
    for (int round = 0; round < CALLS / NEIGHBORS; round++)
        for (int i = 0; i < NEIGHBORS; i++)
            MPI_Send(NULL, 100, DOUBLE, peers[i], 0, grid);
}

static double seconds(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec + t.tv_nsec * 1e-9;
}

static double beside_start, beside_end;

static void *send_beside(void *unused) {
    for (int trial = 0; trial < TRIALS; trial++) {
        pthread_barrier_wait(&together);
        beside_start = seconds();
        halo();
        beside_end = seconds();
        pthread_barrier_wait(&together);
    }
    return unused;
}

static double time_alone(void (*calls)(void)) {
    double start = seconds();
    calls();
    return seconds() - start;
}

/* From the first thread's start to the last one's end, so that taking turns does not pass for speed. */
static double time_together(void) {
    pthread_barrier_wait(&together);
    double start = seconds();
    halo();
    double end = seconds();
    pthread_barrier_wait(&together);
    return fmax(end, beside_end) - fmin(start, beside_start);
}

int main(void) {
    ranks = atoi(getenv("MOCK_RANKS"));
    MPI_Init(NULL, NULL);
    MPI_Cart_create(WORLD, 1, &ranks, &(int){1}, 0, &grid);
    pthread_t other;
    pthread_barrier_init(&together, NULL, 2);
    pthread_create(&other, NULL, send_beside, NULL);
    double reducing = INFINITY, sending = INFINITY, both_sending = INFINITY;
    for (int trial = 0; trial < TRIALS; trial++) {
        reducing = fmin(reducing, time_alone(allreduce));
        sending = fmin(sending, time_alone(halo));
        both_sending = fmin(both_sending, time_together());
    }
    pthread_join(other, NULL);
    printf("allreduce %f\nsend %f\nthreads %f\n", reducing * 1e9 / CALLS, sending * 1e9 / CALLS, both_sending * 1e9 / CALLS);
    MPI_Finalize();

    /* Not getrusage, whose peak includes that of the parent before exec. */
    char line[256];
    double kB = 0;
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status) && sscanf(line, "VmHWM: %lf", &kB) != 1)
        continue;
    printf("memory %f\n", kB / 1024);
    return 0;
}
