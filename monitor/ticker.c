#include "ticker.h"

#include <errno.h>
#include <time.h>

#include "phase.h"
#include "warn.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stopping;
static pthread_t thread;
static bool running;
static struct timespec deadline;

/* Deadlines do not drift, and a late tick is made up for, so that phase N is
 * the same stretch of time on every rank. */
static void *tick(void *interval) {
    pthread_mutex_lock(&lock);
    while (running) {
        int64_t nanoseconds = deadline.tv_nsec + (intptr_t)interval;
        deadline = (struct timespec){deadline.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
        while (running && pthread_cond_timedwait(&stopping, &lock, &deadline) != ETIMEDOUT)
            continue;
        if (running) {
            pthread_mutex_unlock(&lock);
            phase_next(NULL);
            pthread_mutex_lock(&lock);
        }
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

void ticker_start(int64_t interval) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&stopping, &attributes);
    pthread_condattr_destroy(&attributes);
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    running = true;
    if (!start_thread(&thread, tick, (void *)(intptr_t)interval)) {
        running = false;
        warn(CAUSE_NO_TICKER, "cannot start the thread for GOMON_INTERVAL (see ulimit -u); the run is one phase");
    }
}

void ticker_stop(void) {
    if (!running)
        return;
    pthread_mutex_lock(&lock);
    running = false;
    pthread_cond_signal(&stopping);
    pthread_mutex_unlock(&lock);
    pthread_join(thread, NULL);
    pthread_cond_destroy(&stopping);
}
