#include "phase.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "flags.h"
#include "memo.h"
#include "output.h"
#include "self.h"
#include "settings.h"
#include "snapshot.h"
#include "system.h"
#include "tally.h"

_Atomic int64_t phase_countdown;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct baseline baseline;
static bool numbered;
static int64_t written;

static struct {
    int64_t begin;
    char name[NAME_SIZE];
    bool was_paused;
} current;

void phase_begin_run(void) {
    current.begin = self.start;
    numbered = settings.interval || settings.every;
    phase_countdown = settings.every;
}

static void cut(const char *prefix, const char *path, const char *name, uint32_t flags) {
    flags |= (run_flags & ~FLAG_PAUSED) | (current.was_paused ? FLAG_PAUSED : 0);
    struct phase phase = {written + 1, current.begin, now(), prefix, name, flags};
    struct header *snapshot = snapshot_take(&phase, &baseline);
    if (!snapshot) {
        run_lose_counts();
    } else if (*prefix) {
        output_write(snapshot, path, false);
        written++;
    }
    free(snapshot);
    current.begin = phase.end;
    current.was_paused = tally_paused;
}

/* dir/output gives dir/phase_N, and dir/other gives dir/other_phase_N. */
static char *numbered_prefix(const char *output) {
    if (strcmp(file_name(output), "output"))
        return formatted("%s_phase_%lld", output, (long long)written + 1);
    return formatted("%.*sphase_%lld", (int)(file_name(output) - output), output, (long long)written + 1);
}

static void cut_numbered(const char *name, uint32_t flags) {
    char *prefix = numbered_prefix(settings.output), *path = numbered_prefix(settings.output_path);
    if (prefix && path)
        cut(prefix, path, name, flags);
    else
        run_lose_counts();
    free(prefix);
    free(path);
}

/* The second look is for a trigger that waited while the run ended. */
static bool enter(void) {
    if (!run_active)
        return false;
    pthread_mutex_lock(&lock);
    if (run_active)
        return true;
    pthread_mutex_unlock(&lock);
    return false;
}

void phase_flush(const char *prefix) {
    if (!enter())
        return;
    if (numbered)
        cut_numbered(*prefix ? prefix : current.name, 0);
    else
        cut(prefix, prefix, "", 0);
    pthread_mutex_unlock(&lock);
}

void phase_next(const char *name) {
    if (!enter())
        return;
    numbered = true;
    cut_numbered(current.name, 0);
    if (name)
        snprintf(current.name, sizeof current.name, "%s", name);
    pthread_mutex_unlock(&lock);
}

void phase_pause(bool paused) {
    if (!enter())
        return;
    tally_paused = paused;
    memo_forget_all();
    current.was_paused |= paused;
    if (paused)
        run_set_flag(FLAG_PAUSED);
    pthread_mutex_unlock(&lock);
}

void phase_count_down(void) {
    /* A plain update will do: the world's collectives are called one at a time. */
    int64_t left = relaxed(phase_countdown) - 1;
    atomic_store_explicit(&phase_countdown, left ? left : settings.every, memory_order_relaxed);
    if (!left)
        phase_next(NULL);
}

bool phase_end_run(void) {
    pthread_mutex_lock(&lock);
    if (numbered)
        cut_numbered(current.name, FLAG_LAST);
    struct header *snapshot = snapshot_take(&(struct phase){0, self.start, now(), settings.output, "", run_flags}, NULL);
    bool stored = (settings.stream && output_print(snapshot, settings.stream)) || output_write(snapshot, settings.output_path, true);
    free(snapshot);
    pthread_mutex_unlock(&lock);
    return stored;
}
