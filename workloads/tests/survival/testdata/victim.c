/* victim abort|crash|hang: each rank sends 100 messages of 8 bytes to the next, and rank 0 then dies or not.
 * victim endless: two threads send to their own rank until they are killed.
 * The mapped file ledger.RANK holds the pids of the rank and its parent, and the sends that each thread has begun. */
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static volatile struct { int64_t pid, parent, begun[2]; } *ledger;
static int rank, size;

static void pass_on(int thread) {
    int64_t out = ++ledger->begun[thread], in;
    MPI_Sendrecv(&out, 1, MPI_INT64_T, (rank + 1) % size, thread, &in, 1, MPI_INT64_T, MPI_ANY_SOURCE, thread, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void *send_endlessly(void *second) {
    for (;;)
        pass_on(second != NULL);
    return NULL;
}

int main(int argc, char **argv) {
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    char name[32];
    sprintf(name, "ledger.%d", rank);
    int fd = open(name, O_RDWR | O_CREAT, 0666);
    if (ftruncate(fd, sizeof *ledger))
        return 9;
    ledger = mmap(NULL, sizeof *ledger, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    int endless = !strcmp(argv[1], "endless");
    for (int i = 0; i < 100 && !endless; i++)
        pass_on(0);
    PMPI_Barrier(MPI_COMM_WORLD);
    ledger->parent = getppid();
    ledger->pid = getpid();

    pthread_t thread;
    if (endless && pthread_create(&thread, NULL, send_endlessly, name) == 0)
        send_endlessly(NULL);
    if (rank == 0 && !strcmp(argv[1], "abort"))
        MPI_Abort(MPI_COMM_WORLD, 5);
    if (rank == 0 && !strcmp(argv[1], "crash"))
        raise(SIGSEGV);
    for (;;)
        pause();
}
