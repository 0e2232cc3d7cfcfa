#include "ticker.h"

#include <errno.h>
#include <time.h>

#include "protocol.h"
#include "thread.h"
#include "warn.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stopping;
static pthread_t thread;
static bool running;
static int64_t deadline, period;

/* Deadlines do not drift, so that phase N is the same stretch of time on every rank. */
static void *run(void *tick) {
    pthread_mutex_lock(&lock);
    while (running) {
        int64_t late = uptime() - (deadline += period);
        if (late > MAX_TICK_DELAY)
            deadline += late / period * period;
        struct timespec until = {deadline / SECOND, deadline % SECOND};
        while (running && pthread_cond_timedwait(&stopping, &lock, &until) != ETIMEDOUT)
            continue;
        pthread_mutex_unlock(&lock);
        ((void (*)(void))tick)();
        pthread_mutex_lock(&lock);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

void ticker_start(int64_t origin, int64_t interval, void (*tick)(void)) {
    if (running)
        return;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&stopping, &attributes);
    pthread_condattr_destroy(&attributes);
    deadline = origin;
    period = interval;
    running = true;
    if (!thread_start(&thread, run, tick)) {
        running = false;
        warn(CAUSE_NO_TICKER, "cannot start the thread for GOMON_INTERVAL (see ulimit -u), so phases are not timed");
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
