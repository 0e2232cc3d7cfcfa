#include "raw.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "env.h"
#include "live.h"
#include "map.h"
#include "names.h"
#include "self.h"
#include "system.h"

/* Hashes of the paths that this process has written. */
static struct map own_paths = MAP_INIT;

/* A plain rerun replaces the run before. Whatever else has the name stays: a job
 * that is running, one that was cut short, or any in Slurm, where this could be its neighbour in an array. */
static bool may_replace(const char *path) {
    struct stat info;
    if (map_get(&own_paths, hash_text(path) | 1) || stat(path, &info) || !S_ISREG(info.st_mode))
        return true;
    return info.st_mtim.tv_sec * SECOND + info.st_mtim.tv_nsec < self.start && !env_text("SLURM_JOB_ID") && !live_has_other_life();
}

static char *give_name(const char *draft, const char *prefix) {
    static atomic_bool aside; /* once a name is taken, all files of the run keep together */
    char *path = formatted("%s%s.%d.counters", prefix, world_suffix(), self.rank);
    /* Unlike rename, link lets only one of two jobs have a free name. */
    bool named = path && !aside && link(draft, path) == 0;
    if (path && !named && (aside || (aside = !may_replace(path)))) {
        free(path);
        path = formatted("%s-job-%08x.%d.counters", prefix, world_tag(), self.rank);
    }
    if (path && (named || rename(draft, path) == 0)) {
        map_put(&own_paths, hash_text(path) | 1, true);
        return path;
    }
    free_quietly(&path);
    return NULL;
}

char *raw_store(const struct header *snapshot, const char *prefix, bool durable) {
    /* The time keeps the name apart from that of the same pid on another host. */
    FREED_AT_END char *draft =
        formatted("%.*s.gomon-%d-%llx.tmp", (int)(file_name(prefix) - prefix), prefix, (int)getpid(), (long long)now());
    int fd = draft && make_parents(prefix) ? open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1;
    if (fd < 0)
        return NULL;
    flock(fd, LOCK_EX | LOCK_NB); /* so that nobody sweeps it away as a dead writer's */
    bool written = write_all(fd, snapshot, snapshot->used) && (!durable || fdatasync(fd) == 0 || errno == EINVAL);
    char *path = close(fd) == 0 && written ? give_name(draft, prefix) : NULL;
    int error = errno;
    unlink(draft);
    errno = error;
    return path;
}
