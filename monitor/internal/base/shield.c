#include "shield.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>

static THREAD_LOCAL struct shield *innermost;

void shield_raise(struct shield *shield) {
    /* The kernel kills a thread that causes one of these while it is blocked. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < LENGTH(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &shield->mask);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &shield->cancel_state);
    shield->outer = innermost;
    innermost = shield;
}

void shield_lower(struct shield *shield) {
    int error = errno;
    innermost = shield->outer;
    pthread_sigmask(SIG_SETMASK, &shield->mask, NULL);
    pthread_setcancelstate(shield->cancel_state, &(int){0});
    errno = error;
}

bool shield_wait(int fd, short events, int64_t nanoseconds) {
    /* Handlers run during the wait. One may never return, or call gomon and wait in turn, so it must find no shield on record. */
    struct shield *shield = innermost;
    innermost = NULL;
    struct timespec limit = {nanoseconds / SECOND, nanoseconds % SECOND};
    int ready = ppoll(&(struct pollfd){.fd = fd, .events = events}, 1, &limit, shield ? &shield->mask : NULL);
    innermost = shield;
    return ready > 0;
}
