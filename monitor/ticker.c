#include "ticker.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <time.h>

#include "protocol.h"
#include "shield.h"
#include "warn.h"

enum { STACK_SIZE = 256 << 10 };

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

static int add_thread_data(struct dl_phdr_info *object, size_t size, void *total) {
    for (const Elf64_Phdr *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == PT_TLS)
            *(size_t *)total += segment->p_memsz + segment->p_align;
    return (void)size, 0;
}

static bool start_thread(void (*tick)(void)) {
    SHIELDED; /* the thread inherits the mask, and so takes none of the program's signals */
    /* glibc takes the program's thread-local data out of the stack. */
    size_t stack_size = STACK_SIZE;
    dl_iterate_phdr(add_thread_data, &stack_size);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    int error = pthread_create(&thread, &attributes, run, tick);
    pthread_attr_destroy(&attributes);
    return !error;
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
    if (!start_thread(tick)) {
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
