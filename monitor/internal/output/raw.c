#include "raw.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "earlier.h"
#include "map.h"
#include "names.h"
#include "self.h"
#include "system.h"

#ifndef O_TMPFILE /* it is newer than glibc 2.17 */
#define O_TMPFILE (020000000 | O_DIRECTORY)
#endif

/* Hashes of the paths that this process has written. */
static struct map own_paths = MAP_INIT;

/* A file that is being written. Where the file system allows, it has no name, so that a kill leaves nothing. */
struct draft {
    int fd;
    bool is_named;
    const char *path; /* its temporary name, if it needs one */
};

static bool draft_open(struct draft *draft) {
    FREED_AT_END char *folder = formatted("%.*s.", folder_length(draft->path), draft->path);
    draft->fd = folder && access("/proc/self/fd", F_OK) == 0 ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;
    if (draft->fd < 0)
        draft->is_named = (draft->fd = open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) >= 0;
    return draft->fd >= 0;
}

/* Unlike rename, this lets only one of two jobs have a free name. */
static bool draft_link(const struct draft *draft, const char *path) {
    char open_file[32];
    snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", draft->fd);
    return linkat(AT_FDCWD, draft->is_named ? draft->path : open_file, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

static bool draft_replace(struct draft *draft, const char *path) {
    draft->is_named = draft->is_named || draft_link(draft, draft->path);
    return draft->is_named && rename(draft->path, path) == 0;
}

/* A rank replaces only its own file, or one that is not gomon's and older than the rank. */
static bool may_replace(const char *path) {
    struct stat info;
    if (map_get(&own_paths, hash_text(path) | 1) || stat(path, &info) || !S_ISREG(info.st_mode))
        return true;
    char magic[sizeof LAYOUT_MAGIC];
    return nanoseconds_of(info.st_mtim) < self.start && read_start(path, magic, sizeof magic) &&
           strcmp(magic, LAYOUT_MAGIC);
}

/* Returns an errno, which is EEXIST if the name is another run's, or 0. */
static int take_name(struct draft *draft, const char *path) {
    if (draft_link(draft, path))
        return 0;
    earlier_vacate(path);
    if (draft_link(draft, path))
        return 0;
    return !may_replace(path) ? EEXIST : draft_replace(draft, path) ? 0 : errno;
}

static char *give_name(struct draft *draft, const char *prefix) {
    static atomic_bool cleared;
    static atomic_uint taken; /* how many names other runs had; this run's later files go straight to the same one */
    if (!atomic_exchange(&cleared, true))
        earlier_clear_output();
    for (unsigned try = taken;; taken = ++try) {
        char *path = try ? formatted("%s-job-%08x.%d.counters", prefix, world_tag() + try - 1, self.rank)
                         : formatted("%s%s.%d.counters", prefix, world_suffix(), self.rank);
        int error = path ? take_name(draft, path) : ENOMEM;
        if (!error) {
            map_put(&own_paths, hash_text(path) | 1, true);
            return path;
        }
        free(path);
        if ((errno = error) != EEXIST)
            return NULL;
    }
}

char *raw_store(const struct header *snapshot, const char *prefix, bool durable) {
    /* The time keeps the name apart from that of the same pid on another host. */
    FREED_AT_END char *draft_path =
        formatted("%.*s.gomon-%d-%llx.tmp", folder_length(prefix), prefix, (int)getpid(), (long long)now());
    struct draft draft = {.path = draft_path};
    if (!draft_path || !make_parents(prefix) || !draft_open(&draft))
        return NULL;
    flock(draft.fd, LOCK_EX | LOCK_NB); /* so that nobody sweeps it away as a dead writer's */
    bool written = write_all(draft.fd, snapshot, snapshot->used) && (!durable || fdatasync(draft.fd) == 0 || errno == EINVAL);
    /* A network file system reports a failed write at the close. It has no unnamed files, which must stay open. */
    if (draft.is_named)
        written = close(draft.fd) == 0 && written;
    CLOSED_AT_END int unnamed = draft.is_named ? -1 : draft.fd;
    char *path = written ? give_name(&draft, prefix) : NULL;
    int error = errno;
    if (draft.is_named)
        unlink(draft.path);
    errno = error;
    return path;
}
