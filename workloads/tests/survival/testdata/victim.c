/* victim abort|crash|wait: each rank sends 100 messages of 8 bytes to the next. Rank 0 then dies, or all
 *   wait for the file "go-on", end a phase, send 100 more and finalize.
 * victim busy: two threads send to their own rank, and now and then end a phase, until that file is there.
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

static void pass_on_many(int thread, int count) {
    while (count--)
        pass_on(thread);
}

static void *keep_busy(void *second) {
    for (int round = 1; access("go-on", F_OK); round++) {
        pass_on_many(second != NULL, 100);
        if (round % 50 == 0)
            MPI_Pcontrol(2);
    }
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

    int busy = !strcmp(argv[1], "busy");
    pass_on_many(0, busy ? 0 : 100);
    PMPI_Barrier(MPI_COMM_WORLD);
    ledger->parent = getppid();
    ledger->pid = getpid();

    pthread_t thread;
    if (busy && pthread_create(&thread, NULL, keep_busy, name) == 0) {
        keep_busy(NULL);
        pthread_join(thread, NULL);
        return MPI_Finalize();
    }
    if (rank == 0 && !strcmp(argv[1], "abort"))
        MPI_Abort(MPI_COMM_WORLD, 5);
    if (rank == 0 && !strcmp(argv[1], "crash"))
        raise(SIGSEGV);
    while (access("go-on", F_OK))
        usleep(2000);
    MPI_Pcontrol(2);
    pass_on_many(0, 100);
    return MPI_Finalize();
}
