/* Sends 1 byte to self, ends a phase, does what its argument says, and sends 2
 * more. All that it prints must be the same with and without the shim. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <fenv.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int signals[8];
static volatile sig_atomic_t handled;

static void send_to_self(int bytes) {
    char out[8] = "payload", in[8] = "";
    int error = MPI_Sendrecv(out, bytes, MPI_CHAR, 0, 0, in, bytes, MPI_CHAR, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    printf("%d %s\n", error, in);
    fflush(stdout);
}

static void limit(int resource, rlim_t value) { setrlimit(resource, &(struct rlimit){value, value}); }

static void leave_address_space(long megabytes) {
    long pages = 0;
    FILE *sizes = fopen("/proc/self/statm", "r");
    if (fscanf(sizes, "%ld", &pages) == 1)
        limit(RLIMIT_AS, pages * getpagesize() + (megabytes << 20));
    fclose(sizes);
}

static void leave_descriptors(int count) {
    limit(RLIMIT_NOFILE, 200);
    int opened[200], total = 0;
    while ((opened[total] = open("/dev/null", O_RDONLY)) >= 0)
        total++;
    while (count--)
        close(opened[--total]);
}

static void note_signal(int number) { handled = number; }

/* A thread of the shim that took one of these would leave sigtimedwait waiting, or kill the process. */
static void wait_for_signals(void) {
    for (int *number = signals; *number; number++) {
        sigset_t one;
        sigemptyset(&one);
        sigaddset(&one, *number);
        kill(getpid(), *number);
        usleep(20000);
        printf("waited for %d: %d\n", *number, sigtimedwait(&one, NULL, &(struct timespec){5, 0}));
    }
}

static void run_child(int executes) {
    int status;
    if (fork() == 0) {
        if (executes)
            execlp("sh", "sh", "-c", "grep Threads /proc/self/status; exit 4", (char *)NULL);
        MPI_Pcontrol(2); /* a child must not end its parent's phase */
        exit(3);
    }
    printf("child %d\n", wait(&status) > 0 ? status : -1);
    printf("others %d\n", (int)wait(NULL));
}

int main(int argc, char **argv) {
    const char *what = argv[1];
    int amount = argc > 2 ? atoi(argv[2]) : 0;
    if (!strcmp(what, "sigwait")) {
        memcpy(signals, (int[]){SIGUSR2, SIGCHLD, SIGPROF, SIGURG, SIGRTMIN, SIGTERM, 0}, 7 * sizeof(int));
        sigset_t blocked;
        sigemptyset(&blocked);
        for (int *number = signals; *number; number++)
            sigaddset(&blocked, *number);
        sigprocmask(SIG_BLOCK, &blocked, NULL);
    }
    MPI_Init(&argc, &argv);

    if (!strcmp(what, "memory"))
        leave_address_space(amount);
    if (!strcmp(what, "descriptors"))
        leave_descriptors(amount);
    if (!strcmp(what, "file-size"))
        limit(RLIMIT_FSIZE, amount);
    if (!strcmp(what, "chdir") && chdir("/proc"))
        return 9;
    if (!strcmp(what, "handler"))
        signal(SIGSEGV, note_signal);
    int ends[2];
    if (!strcmp(what, "closed-stderr") && (pipe(ends) || close(ends[0]) || dup2(ends[1], STDERR_FILENO) < 0))
        return 9;

    send_to_self(1);
    if (!strcmp(what, "float-traps"))
        feenableexcept(FE_ALL_EXCEPT);
    MPI_Pcontrol(2);
    fedisableexcept(FE_ALL_EXCEPT);

    if (!strcmp(what, "fork") || !strcmp(what, "exec"))
        run_child(*what == 'e');
    if (!strcmp(what, "memory")) {
        void *volatile half = malloc((size_t)amount << 19);
        printf("half of it is %s\n", half ? "free" : "gone");
        free(half);
    }
    if (!strcmp(what, "handler") && !raise(SIGSEGV))
        printf("handled %d\n", handled);
    if (!strcmp(what, "wait-for-file"))
        while (access(argv[2], F_OK))
            usleep(1000);
    wait_for_signals();

    send_to_self(2);
    if (!strcmp(what, "exit"))
        exit(7);
    if (!strcmp(what, "crash"))
        *(volatile int *)(size_t)amount = 0;
    MPI_Finalize();
    puts("done");
    return 0;
}
