#include "phase.h"

#include <stdlib.h>

#include "output.h"
#include "run.h"
#include "settings.h"
#include "snapshot.h"
#include "system.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct baseline baseline;
static int64_t written, last_cut;

void phase_end(const char *prefix) {
    if (!run_active)
        return;
    pthread_mutex_lock(&lock);
    struct phase phase = {written + 1, last_cut ? last_cut : run.start, now(), prefix, "", run.flags};
    struct header *snapshot = snapshot_take(&phase, &baseline);
    if (!snapshot) {
        run_lose_counts();
    } else if (*prefix) {
        output_write(snapshot, prefix, false);
        written++;
    }
    last_cut = phase.end;
    free(snapshot);
    pthread_mutex_unlock(&lock);
}

bool phase_write_whole_run(void) {
    pthread_mutex_lock(&lock);
    struct header *snapshot = snapshot_take(&(struct phase){0, run.start, now(), settings.output, "", run.flags}, NULL);
    bool stored = output_write(snapshot, settings.output_path, true);
    free(snapshot);
    pthread_mutex_unlock(&lock);
    return stored;
}
