#include "output.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arena.h"
#include "keeper.h"
#include "raw.h"
#include "self.h"
#include "warn.h"

/* Returns an errno, or 0. */
static int store_raw(const struct header *snapshot, const char *prefix, bool durable) {
    FREED_AT_END char *path = raw_store(snapshot, prefix, durable);
    if (!path)
        return errno;
    if (keeper_absence())
        warn(CAUSE_NO_KEEPER, "%s, so raw counters were kept, as in %s; monagg reads them, and `monagg recover` turns them into .prof files",
             keeper_absence(), path);
    return 0;
}

bool output_write(const struct header *snapshot, const char *prefix, bool durable) {
    int error = ENOMEM;
    if (snapshot && !keeper_store(snapshot, prefix, &error))
        error = store_raw(snapshot, prefix, durable);
    const char *counters = arena_file();
    if ((errno = error) && counters)
        warn(CAUSE_UNWRITABLE, "cannot write %s.%d.prof: %m (if the whole-run file fails too, the counts stay in %s)", prefix,
             self.rank, counters);
    else if (error)
        warn(CAUSE_UNWRITABLE, "cannot write %s.%d.prof: %m", prefix, self.rank);
    return !error;
}

bool output_print(const struct header *snapshot, int fd) {
    size_t size;
    char *text = snapshot ? keeper_render(snapshot, &size) : NULL;
    bool printed = text;
    /* What the program has printed comes first, and in whole lines. */
    if (printed && fd == STDOUT_FILENO)
        fflush(stdout);
    /* Whole lines in each write, since the ranks may share one pipe. */
    for (const char *at = text, *end; printed && at < text + size; at = end) {
        size_t left = text + size - at;
        end = memrchr(at, '\n', left < PIPE_BUF ? left : PIPE_BUF);
        end = (end ? end : (const char *)memchr(at, '\n', left)) + 1;
        printed = write_all(fd, at, end - at);
    }
    free(text);
    return printed;
}
