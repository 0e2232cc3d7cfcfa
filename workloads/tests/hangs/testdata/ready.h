#include <stdio.h>
#include <unistd.h>

/* Leaves the process id in ready.RANK, for the test to wait for and to end. */
static void say_ready(int rank) {
    char name[32], pid[32];
    snprintf(name, sizeof name, "ready.%d", rank);
    snprintf(pid, sizeof pid, "%d", (int)getpid());
    if (symlink(pid, name))
        _exit(1);
}
