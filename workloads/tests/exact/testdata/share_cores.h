/* MPICH's waiting ranks spin, so with more ranks than cores each message takes
 * a time slice. A timer that has them yield makes such a job far quicker. */
#include <mpi.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/time.h>

static void yield(int signal) {
    (void)signal;
    sched_yield();
}

static void share_cores(bool on) {
#ifdef OMPI_MAJOR_VERSION
    on = false; /* it yields by itself */
#endif
    struct timeval period = {.tv_usec = on ? 100 : 0};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = yield, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}
