/* Runs on the mock, where a call costs nothing but what gomon adds. Prints
 * "name value" lines: ns per call, and the peak memory of the process in MB. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int MPI_Init(int *, char ***), MPI_Finalize(void), MPI_Send(const void *, int, int, int, int, int);
int MPI_Allreduce(const void *, void *, int, int, int, int), MPI_Cart_create(int, int, const int *, const int *, int, int *);

enum { WORLD = 0x44000000, DOUBLE = 0x4c00080b, SUM = 0x58000003, NEIGHBORS = 26, TRIALS = 300, CALLS = 100 * NEIGHBORS };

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
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
    return t.tv_sec + t.tv_nsec * 1e-9;
}

/* The mean, not the best: a thread's best trial may be one that it ran alone. */
static double mean_ns(void (*calls)(void)) {
    double start = seconds();
    for (int trial = 0; trial < TRIALS; trial++)
        calls();
    return (seconds() - start) * 1e9 / CALLS / TRIALS;
}

static void *send_beside(void *result) {
    pthread_barrier_wait(&together);
    *(double *)result = mean_ns(halo);
    return NULL;
}

int main(void) {
    ranks = atoi(getenv("MOCK_RANKS"));
    MPI_Init(NULL, NULL);
    MPI_Cart_create(WORLD, 1, &ranks, &(int){1}, 0, &grid);
    printf("allreduce %f\n", mean_ns(allreduce));
    printf("send %f\n", mean_ns(halo));

    pthread_t other;
    double times[2];
    pthread_barrier_init(&together, NULL, 2);
    pthread_create(&other, NULL, send_beside, &times[1]);
    send_beside(&times[0]);
    pthread_join(other, NULL);
    printf("threads %f\n", (times[0] + times[1]) / 2);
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
