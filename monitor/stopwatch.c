#include "stopwatch.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "clock.h"
#include "open_phase.h"
#include "system.h"

enum {
    /* Calibrating against the kernel's clock this often, in cycles, keeps the error under a microsecond. */
    CALIBRATION_PERIOD = 1 << 20,
    /* A reading of the kernel's clock that takes more cycles was interrupted. */
    MAX_READING_CYCLES = 1000,
};

/* How long a rank waits for a keeper that may itself be stopped. */
#define MAX_WAIT (SECOND / 4)

THREAD_LOCAL struct stopwatch stopwatch;
int64_t stopwatch_cost;

static bool uses_counter;

void stopwatch_prepare(void) {
    char source[8] = "";
    read_start("/sys/devices/system/clocksource/clocksource0/current_clocksource", source, sizeof source);
    uses_counter = !strcmp(source, "tsc\n");
    enum { TRIALS = 4, READINGS = 16 };
    int64_t least = SECOND;
    for (int trial = 0; trial < TRIALS; trial++) {
        int64_t began = uptime();
        for (int i = 0; i < READINGS; i++)
            uses_counter ? (void)cycle_count() : (void)uptime();
        int64_t took = uptime() - began;
        least = took < least ? took : least;
    }
    stopwatch_cost = least / READINGS;
    stopwatch_await_keeper(); /* sets last_reading, so that no suspension is dated before now */
}

static int64_t last_reading(void) { return __atomic_load_n(&timer_record->last_reading, __ATOMIC_RELAXED); }

/* True if the keeper's check for a suspension is overdue, unless this rank has run meanwhile and so was not stopped with it. */
static bool may_have_been_suspended(int64_t time) {
    int64_t due = __atomic_load_n(&keepers_clock.page.look_due, __ATOMIC_ACQUIRE);
    return time > due + MAX_LOOK_DELAY && last_reading() < due + MAX_STOP_DELAY && clock_keeper_lives();
}

/* Waits for that check. Takes a reading of the monotonic clock, and returns a later one if it has waited. */
static int64_t settle(int64_t time) {
    int error = errno;
    /* Not libc's sleep, which is a cancellation point. */
    for (int naps = 0; may_have_been_suspended(time) && naps < MAX_WAIT / (SECOND / 1000); naps++, time = uptime())
        syscall(SYS_nanosleep, &(struct timespec){0, SECOND / 1000}, NULL);
    errno = error;
    /* Threads share last_reading, so they write it seldom. */
    if (time - last_reading() > SECOND / 4000)
        __atomic_store_n(&timer_record->last_reading, time, __ATOMIC_RELAXED);
    return time;
}

void stopwatch_await_keeper(void) { settle(uptime()); }

/* The cycle counter is used only while two periods in a row agree on its rate, so a counter that jumps does no harm. */
static void calibrate(uint64_t cycles, int64_t time) {
    uint64_t elapsed = time - stopwatch.time, scale = stopwatch.scale;
    if (elapsed < SECOND)
        scale = (elapsed << 32) / (cycles - stopwatch.cycles);
    bool is_steady = scale && scale - stopwatch.scale + scale / 256 <= scale / 128;
    stopwatch = (struct stopwatch){cycles, time, stopwatch.stopped, scale, is_steady ? CALIBRATION_PERIOD : 0};
}

int64_t stopwatch_read_kernel(void) {
    uint64_t before = uses_counter ? cycle_count() : 0;
    int64_t time = uptime();
    uint64_t took = uses_counter ? cycle_count() - before : UINT64_MAX;
    int64_t settled = settle(time), stopped = lapses_so_far().stopped;
    stopwatch.time -= stopped - stopwatch.stopped;
    stopwatch.stopped = stopped;
    if (took < MAX_READING_CYCLES && before - stopwatch.cycles >= CALIBRATION_PERIOD)
        calibrate(before + took / 2, time - stopped);
    return settled - stopped;
}
