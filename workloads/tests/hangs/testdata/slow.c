/* Programs that look deadlocked, and would end by themselves after a minute. The argument names one. */
#include "ready.h"
#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>

#define WORLD MPI_COMM_WORLD

static int rank, word, is_disk_slow;
static sem_t alarmed;
static MPI_Comm first;
static pthread_t worker;

static void take_long(void) { sleep(60); }

/* MPICH writes with this. */
ssize_t pwrite(int file, const void *data, size_t size, off_t offset) {
    if (is_disk_slow)
        take_long();
    return syscall(SYS_pwrite64, file, data, size, offset);
}

static void *receive(void *unused) {
    MPI_Recv(&word, 1, MPI_INT, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
    return NULL;
}

static void *send_late(void *unused) {
    take_long();
    MPI_Send(&rank, 1, MPI_INT, 1 - rank, 0, WORLD);
    return NULL;
}

/* It starts the worker while the main thread is in MPI_Init_thread. */
static void *pool(void *unused) {
    usleep(5000);
    pthread_create(&worker, NULL, send_late, NULL);
    return NULL;
}

/* A thread that is started after this does not run until the main thread leaves the core. */
static void keep_core(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
}

static void on_alarm(int signal) { sem_post(&alarmed); }

static void wait_for_alarm(int number) {
    timer_t timer;
    sem_init(&alarmed, 0, 0);
    signal(number, on_alarm);
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number}, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = 60}, NULL);
    pthread_create(&worker, NULL, receive, NULL);
    while (sem_wait(&alarmed))
        continue;
    MPI_Send(&rank, 1, MPI_INT, 1 - rank, 0, WORLD);
}

static int slow_delete(MPI_Comm comm, int key, void *value, void *extra) {
    if (rank == 0)
        take_long();
    return MPI_SUCCESS;
}

static void free_slowly(int barrier_first) {
    int key;
    MPI_Comm_dup(WORLD, &first);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, slow_delete, &key, NULL);
    MPI_Comm_set_attr(first, key, NULL);
    if (barrier_first)
        MPI_Barrier(WORLD);
    MPI_Comm_free(&first);
    if (!barrier_first)
        MPI_Barrier(WORLD);
}

/* As with a garbage collector, one rank frees before the next is made, and the other after. */
static MPI_Comm second_duplicate(void) {
    MPI_Comm second;
    MPI_Comm_dup(WORLD, &first);
    MPI_Comm holder = first;
    MPI_Comm_dup(holder, &first);
    if (rank == 0)
        MPI_Comm_free(&first);
    MPI_Comm_dup(holder, &second);
    if (rank == 1)
        MPI_Comm_free(&first);
    return second;
}

static void write_slowly(MPI_Comm comm, int syncs) {
    MPI_File file;
    MPI_File_open(comm, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    if (syncs)
        MPI_File_sync(file);
    is_disk_slow = 1;
    MPI_File_write_at_all(file, 4 * rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv) {
    const char *how = argv[1];
    pthread_t starter;
    if (!strcmp(how, "unstarted-pool"))
        keep_core();
    int is_pool = strstr(how, "pool") != NULL, is_alarm = strstr(how, "alarm") != NULL, level;
    if (is_pool)
        pthread_create(&starter, NULL, pool, NULL);
    MPI_Init_thread(&argc, &argv, is_pool || is_alarm ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Barrier(WORLD);
    say_ready(rank);
    if (is_pool) receive(NULL);
    if (!strcmp(how, "alarm")) wait_for_alarm(SIGALRM);
    if (!strcmp(how, "real-time-alarm")) wait_for_alarm(SIGRTMIN);
    if (!strcmp(how, "io-alarm")) wait_for_alarm(SIGIO);
    if (!strcmp(how, "callback")) free_slowly(0);
    if (!strcmp(how, "callback-after-barrier")) free_slowly(rank);
    if (!strcmp(how, "freed-in-turn")) write_slowly(second_duplicate(), 0);
    if (!strcmp(how, "lone-sync")) write_slowly(WORLD, rank == 0);
    return MPI_Finalize();
}
