/* reaper as-is|subreaper [COMMAND...]: sends 1 byte to itself, ends a phase, and sends 2 more. Before and after each of
 * these it prints what it can see of children. If there is a command, it runs that and waits for all its descendants. */
#define _GNU_SOURCE
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t signals;

static void count_signal(int number) { (void)number, signals++; }

static void print_children(void) { printf("child %d, signals %d\n", (int)waitpid(-1, NULL, WNOHANG | __WALL), signals); }

static void send_to_self(int bytes) {
    MPI_Sendrecv("ab", bytes, MPI_CHAR, 0, 0, (char[2]){0}, bytes, MPI_CHAR, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
}

static void run(char **command) {
    fflush(stdout);
    if (vfork() == 0)
        execvp(*command, command), _exit(127);
    int reaped = 0;
    while (wait(NULL) > 0)
        reaped++;
    printf("reaped %d\n", reaped);
}

int main(int argc, char **argv) {
    signal(SIGCHLD, count_signal);
    prctl(PR_SET_CHILD_SUBREAPER, !strcmp(argv[1], "subreaper"));
    MPI_Init(NULL, NULL);
    print_children();
    send_to_self(1);
    MPI_Pcontrol(2);
    print_children();
    if (argc > 2)
        run(argv + 2);
    send_to_self(2);
    MPI_Finalize();
    print_children();
}
