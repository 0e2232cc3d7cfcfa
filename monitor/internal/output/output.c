#include "output.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arena.h"
#include "goruntime.h"
#include "live.h"
#include "map.h"
#include "self.h"
#include "warn.h"

struct file {
    const char *prefix, *extension;
    const void *data;
    size_t size;
    bool durable;
};

/* Hashes of the paths that this process has written. */
static struct map own_paths = MAP_INIT;

/* With a role, the name is set apart by a tag that all ranks of this world share. */
static char *path_of(const struct file *file, const char *role) {
    if (!role)
        return formatted("%s.%d.%s", file->prefix, self.rank, file->extension);
    uint32_t tag = *self.job ? hash_text(self.job) : (uint64_t)getpid();
    return formatted("%s-%s-%08x.%d.%s", file->prefix, role, tag, self.rank, file->extension);
}

static int writer_of(const char *path) {
    char head[1024];
    read_start(path, head, sizeof head);
    const char *field = strstr(head, "\tpid=");
    return field ? atoi(field + strlen("\tpid=")) : 0;
}

/* The files of a job that ended before this one began are replaced, as users
 * expect of a rerun. Those of a job running beside it are not. */
static bool belongs_to_concurrent_job(const char *path) {
    struct stat info;
    if (map_get(&own_paths, hash_text(path) | 1) || stat(path, &info) || !S_ISREG(info.st_mode))
        return false;
    return info.st_mtim.tv_sec * SECOND + info.st_mtim.tv_nsec >= self.start || live_rank_runs(writer_of(path));
}

static bool give_name(const char *draft, const char *path, const struct file *file) {
    /* Unlike rename, link lets only one of two jobs have a free name. */
    bool named = link(draft, path) == 0;
    if (!named && belongs_to_concurrent_job(path)) {
        char *aside = path_of(file, "job");
        named = aside && rename(draft, aside) == 0;
        if (named)
            warn(CAUSE_SHARED_PREFIX, "another job is writing %s, so this one wrote %s", path, aside);
        free(aside);
        return named;
    }
    named = named || rename(draft, path) == 0;
    if (named)
        map_put(&own_paths, hash_text(path) | 1, true);
    return named;
}

static bool store(const struct file *file, const char *path) {
    char *draft;
    int fd = open_draft(path, &draft);
    bool stored = fd >= 0;
    if (stored) {
        stored = write_all(fd, file->data, file->size) && (!file->durable || fdatasync(fd) == 0 || errno == EINVAL);
        stored = close(fd) == 0 && stored && give_name(draft, path, file);
        int error = errno;
        unlink(draft);
        errno = error;
    }
    free(draft);
    return stored;
}

static void warn_unwritable(const char *path) {
    const char *counters = arena_file();
    if (counters)
        warn(CAUSE_UNWRITABLE, "cannot write %s: %m (if the whole-run file fails too, the counts stay in %s)", path, counters);
    else
        warn(CAUSE_UNWRITABLE, "cannot write %s: %m", path);
}

bool output_write(const struct header *snapshot, const char *prefix, bool durable) {
    struct file file = {prefix, "prof", .durable = durable};
    const char *obstacle = NULL;
    char *text = snapshot ? go_render(snapshot, &file.size, &obstacle) : NULL;
    file.data = text;
    if (snapshot && !text)
        file = (struct file){prefix, "counters", snapshot, snapshot->used, durable};

    char *path = path_of(&file, self.spawned ? "spawn" : NULL);
    errno = ENOMEM;
    bool stored = snapshot && path && store(&file, path);
    if (!stored)
        warn_unwritable(path ? path : prefix);
    else if (!text)
        warn(CAUSE_NO_GO, "%s, so raw counters were kept, as in %s; `monagg recover` turns them into .prof files",
             obstacle, path);
    free(path);
    free(text);
    return stored;
}

bool output_print(const struct header *snapshot, int fd) {
    size_t size;
    const char *obstacle;
    char *text = snapshot ? go_render(snapshot, &size, &obstacle) : NULL;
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
