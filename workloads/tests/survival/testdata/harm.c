/* Sends 1 byte to self, ends a phase, does what its argument says, and sends 2
 * more. All that it prints must be the same with and without the shim. */
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <fenv.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef THREAD_DATA
__thread char thread_data[THREAD_DATA];
#endif

static int signals[8];
static volatile sig_atomic_t handled;

static void send_to_self(int bytes) {
    char out[8] = "payload", in[8] = "";
    int error = MPI_Sendrecv(out, bytes, MPI_CHAR, 0, 0, in, bytes, MPI_CHAR, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    printf("%d %s\n", error, in);
    fflush(stdout);
}

static void limit(int resource, rlim_t value) { setrlimit(resource, &(struct rlimit){value, value}); }

static long address_space(void) {
    long pages = 0;
    FILE *sizes = fopen("/proc/self/statm", "r");
    int found = fscanf(sizes, "%ld", &pages);
    fclose(sizes);
    return found * pages * getpagesize();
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

static int entries(const char *folder) {
    int count = -2;
    DIR *listing = opendir(folder);
    while (readdir(listing))
        count++;
    closedir(listing);
    return count;
}

/* On an overlay the shim holds one, of its counter file; lives.c counts those. */
static int descriptors(void) {
    char path[4096] = "";
    return entries("/proc/self/fd") - (readlink("/proc/self/fd/1023", path, sizeof path - 1) > 0 && strstr(path, ".counters"));
}

/* The address space goes to standard error, since it may differ. */
static void print_footprint(void) {
    printf("%d threads, %d descriptors, child %d, signal %d, handlers of", entries("/proc/self/task"), descriptors(),
           (int)waitpid(-1, NULL, WNOHANG | __WALL), handled);
    struct sigaction action;
    for (int number = 1; number <= SIGRTMAX; number++)
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL)
            printf(" %d", number);
    puts("");
    fprintf(stderr, "address space %ld\n", address_space());
}

static void *flush_while_cancelled(void *unused) {
    pthread_cancel(pthread_self());
    MPI_Pcontrol(2);
    handled = -1;
    pthread_testcancel();
    return unused;
}

static void flush_in_cancelled_thread(void) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, flush_while_cancelled, NULL);
    pthread_join(thread, &result);
    printf("returned %d, cancelled %d\n", handled == -1, result == PTHREAD_CANCELED);
}

static pthread_t main_thread;

static void finalize_and_exit(int number) {
    if (!pthread_equal(pthread_self(), main_thread))
        return (void)pthread_kill(main_thread, number);
    _exit(MPI_Finalize());
}

/* The signal nearly always falls within gomon's MPI_Pcontrol or, for level 0, often within its naming of a communicator. */
static void control_until_alarm(int level, int microseconds) {
    main_thread = pthread_self();
    signal(SIGALRM, finalize_and_exit);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
    for (unsigned i = 0;; i++)
        level ? MPI_Pcontrol(level) : MPI_Comm_set_name(MPI_COMM_SELF, i % 2 ? "a" : "b");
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
    if (!strcmp(what, "chdir-first") && chdir("inner"))
        return 9;
    bool measures = !strcmp(what, "footprint");
    if (measures)
        signal(SIGCHLD, note_signal);
    MPI_Init_thread(&argc, &argv, !strcmp(what, "cancel") ? MPI_THREAD_SERIALIZED : MPI_THREAD_SINGLE, &(int){0});

    if (measures)
        print_footprint();
    if (!strcmp(what, "memory"))
        limit(RLIMIT_AS, address_space() + ((long)amount << 20));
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
    if (!strcmp(what, "cancel"))
        flush_in_cancelled_thread();
    else
        MPI_Pcontrol(2);
    fedisableexcept(FE_ALL_EXCEPT);

    if (measures)
        print_footprint();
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
    if (!strcmp(what, "finalize-in-handler"))
        control_until_alarm(amount, atoi(argv[3]));
    MPI_Finalize();
    if (measures)
        print_footprint();
    puts("done");
    if (!strcmp(what, "pthread-exit"))
        pthread_exit(NULL);
    return 0;
}
