#include "spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system.h"

enum { STACK_SIZE = 64 << 10, KEEPER_STACK_LIMIT = 8 << 20, KEEPER_THREADS = 32 };

/* How long a keeper that is waited for may outlast its connection. */
enum { GRACE_MILLISECONDS = 1000 };

struct launch {
    const char *loader;
    char *const *arguments, *const *environment;
    int listener;
    int connection; /* -1 if the keeper is to be an orphan */
    pid_t rank;
    char *stack_top;
    struct rlimit processes;
    int error;
};

/* These three share the rank's memory, so they make system calls and nothing else. */
static __attribute__((no_sanitize_address)) int become_keeper(void *argument) {
    struct launch *launch = argument;
    syscall(SYS_setsid);
    /* The launcher waits for as long as anything holds the rank's streams. */
    syscall(SYS_dup3, launch->listener, 0, 0);
    syscall(SYS_fcntl, 0, F_SETFD, 0);
    syscall(SYS_close, 1);
    syscall(SYS_close, 2);
    /* Each thread takes this much address space, and programs set it very high. */
    syscall(SYS_prlimit64, 0, RLIMIT_STACK, &(struct rlimit){KEEPER_STACK_LIMIT, KEEPER_STACK_LIMIT}, NULL);
    syscall(SYS_prlimit64, 0, RLIMIT_NPROC, &launch->processes, NULL);
    syscall(SYS_execve, launch->loader, launch->arguments, launch->environment);
    launch->error = errno;
    return 1;
}

/* An exec gives any child SIGCHLD as its exit signal, so the rank cannot be the keeper's parent itself. */
static __attribute__((no_sanitize_address)) void await_keeper(struct launch *launch, pid_t keeper) {
    /* This process has copies of the rank's descriptors, which must not outlast the rank. */
    syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    if (syscall(SYS_getppid) != launch->rank)
        return;
    for (int overdue = 0; syscall(SYS_wait4, keeper, NULL, WNOHANG, NULL) == 0;) {
        bool has_hung_up = syscall(SYS_ppoll, &(struct pollfd){.fd = launch->connection}, 1, &(struct timespec){0}, NULL, 0) > 0;
        if (has_hung_up && ++overdue == GRACE_MILLISECONDS)
            syscall(SYS_kill, keeper, SIGKILL);
        syscall(SYS_nanosleep, &(struct timespec){0, SECOND / 1000}, NULL);
    }
}

static __attribute__((no_sanitize_address)) int start_grandchild(void *argument) {
    struct launch *launch = argument;
    /* Under a limit that is lower by the keeper's threads, the clone fails unless there is room for them all.
     * To try them one by one would take the last ones from the program. */
    struct rlimit lowered = launch->processes;
    lowered.rlim_cur = lowered.rlim_cur > KEEPER_THREADS ? lowered.rlim_cur - KEEPER_THREADS : 0;
    syscall(SYS_prlimit64, 0, RLIMIT_NPROC, &lowered, NULL);
    pid_t keeper = clone(become_keeper, launch->stack_top, CLONE_VM | CLONE_VFORK | SIGCHLD, launch);
    if (keeper < 0)
        launch->error = errno;
    else if (launch->connection >= 0)
        await_keeper(launch, keeper);
    return 0;
}

static __attribute__((no_sanitize_address)) int set_flag(void *flag) { return *(bool *)flag = true; }

/* Valgrind gives a child a copy of the memory, and suspends all threads during a vfork, even the one whose request the keeper awaits. */
static bool can_share_memory(char *stack_top) {
    bool is_shared = false;
    pid_t child = clone(set_flag, stack_top, CLONE_VM | CLONE_VFORK, &is_shared);
    return child < 0 || (waitpid(child, NULL, __WALL), is_shared);
}

/* Unlike fork, this copies no memory and runs no atfork handler. With no exit signal, the
 * child sends no SIGCHLD, and the program's own wait does not see it. */
static void run_detached(struct launch *launch, char *stacks) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    launch->stack_top = stacks + STACK_SIZE;
    int flags = launch->connection < 0 || can_share_memory(launch->stack_top) ? CLONE_VM | CLONE_VFORK : 0;
    pid_t child = clone(start_grandchild, stacks + 2 * STACK_SIZE, flags, launch);
    if (child < 0)
        launch->error = errno;
    else
        waitpid(child, NULL, __WALL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool spawn(int listener, int connection) {
    /* It runs under the rank's own loader and C library, which may not be the system's.
     * After an upgrade the new library serves, if it speaks the same protocol. */
    errno = ENOENT;
    FREED_AT_END char *loader = path_of_mapping(_r_debug.r_ldbase, NULL);
    FREED_AT_END char *libc = path_of_mapping((uintptr_t)gnu_get_libc_version(), NULL);
    FREED_AT_END char *library = path_of_mapping((uintptr_t)spawn_keeper, NULL);
    FREED_AT_END char *search = libc ? formatted("LD_LIBRARY_PATH=%.*s", folder_length(libc), libc) : NULL;
    FREED_AT_END char *limit = formatted("SLURM_JOB_END_TIME=%.20s", getenv("SLURM_JOB_END_TIME") ?: "");
    FREED_AT_END char *stacks = malloc(2 * STACK_SIZE);
    if (!loader || !library || !search || !stacks)
        return false;
    struct launch launch = {loader, (char *[]){"gomon-keeper", library, NULL}, (char *[]){search, "GOMAXPROCS=4", limit, NULL},
                            .listener = listener, .connection = connection, .rank = getpid()};
    getrlimit(RLIMIT_NPROC, &launch.processes);
    run_detached(&launch, stacks);
    errno = launch.error == EAGAIN ? ENOTHREADS : launch.error;
    return !launch.error;
}

bool spawn_keeper(int listener) { return spawn(listener, -1); }
bool spawn_keeper_and_wait(int listener, int connection) { return spawn(listener, connection); }
