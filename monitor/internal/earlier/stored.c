#include "stored.h"

#include <stdlib.h>
#include <string.h>

#include "system.h"

/* The run's record is the first. Older releases wrote fewer strings. */
static bool find_strings(struct stored *stored, size_t length) {
    const struct text_record *run = (void *)(stored->start + sizeof(struct header));
    if (length < sizeof(struct header) + sizeof *run || memcmp(stored->header.magic, LAYOUT_MAGIC, sizeof stored->header.magic) ||
        run->record.type != RECORD_RUN || run->record.size > length - sizeof(struct header))
        return false;
    const char *other, *at = run->strings, *end = (const char *)run + run->record.size;
    const char **strings[] = {&stored->job, &other, &stored->command, &other, &other, &stored->output,
                              &stored->slurm_job, &stored->slurm_task, &other, &stored->restart, &stored->launch};
    for (size_t i = 0; i < LENGTH(strings); i++) {
        *strings[i] = at < end ? at : "";
        at += at < end ? strlen(at) + 1 : 0;
    }
    return true;
}

struct stored *stored_read(const char *path) {
    struct stored *stored = malloc(sizeof *stored);
    if (stored && lstat(path, &stored->file) == 0 && S_ISREG(stored->file.st_mode) &&
        find_strings(stored, read_start(path, stored->start, sizeof stored->start)))
        return stored;
    free(stored);
    return NULL;
}
