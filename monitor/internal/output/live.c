#include "live.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "arena.h"
#include "self.h"
#include "settings.h"
#include "warn.h"

/* A store to a mapped page must neither wait for a server nor need new disk
 * space, which rules out network and copy-on-write file systems. */
static bool suits_mapping(const char *directory) {
    static const long suitable[] = {EXT4_SUPER_MAGIC, 0x58465342 /* XFS */, TMPFS_MAGIC, 0x794c7630 /* overlay */};
    struct statfs info;
    if (statfs(directory, &info))
        return false;
    for (size_t i = 0; i < LENGTH(suitable); i++)
        if (info.f_type == suitable[i])
            return true;
    return false;
}

/* The start time keeps a rerun from meeting the file of a job that died. */
static char *path_in(const char *directory, const char *stem) {
    return formatted("%s/%s.%d.%d-%llx.counters", directory, stem, self.rank, (int)getpid(), (long long)(self.start / 1000000));
}

static bool create_in(const char *directory) {
    FREED_AT_END char *path = path_in(directory, file_name(settings.output));
    return path && arena_move_to_file(path);
}

static bool create_beside_output(void) {
    char *path = strdup(settings.output_path);
    const char *directory = path && make_parents(path) ? dirname(path) : NULL;
    bool created = directory && suits_mapping(directory) && create_in(directory);
    free(path);
    return created;
}

/* Anyone can write to the parent, so the folder must prove to be the user's own. */
static char *folder_on_node(const char *parent) {
    char *directory = suits_mapping(parent) ? formatted("%s/gomon-%d", parent, (int)geteuid()) : NULL;
    struct stat info;
    if (directory && (mkdir(directory, 0700) == 0 || errno == EEXIST) && lstat(directory, &info) == 0 && S_ISDIR(info.st_mode) &&
        info.st_uid == geteuid())
        return directory;
    free(directory);
    return NULL;
}

static bool create_on_node(const char *parent) {
    FREED_AT_END char *directory = folder_on_node(parent);
    return directory && create_in(directory);
}

int live_leave_for_spool(const struct header *snapshot, char **path) {
    FREED_AT_END char *directory = settings.live_dir ? strdup(settings.live_dir) : folder_on_node("/tmp") ?: folder_on_node("/dev/shm");
    *path = directory ? path_in(directory, "gomon-spool") : NULL;
    int fd = *path ? open(*path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0400) : -1;
    if (fd < 0)
        return -1;
    flock(fd, LOCK_SH | LOCK_NB);
    if (!write_all(fd, snapshot, snapshot->used)) {
        unlink(*path);
        close_quietly(&fd);
    }
    return fd;
}

void live_file_create(void) {
    if (settings.live_dir) {
        if (!create_in(settings.live_dir))
            warn(CAUSE_NO_COUNTER_FILE, "cannot keep counters in %s (GOMON_LIVE_DIR): %m; a crash would lose them",
                 settings.live_dir);
    } else if ((settings.spool_only || !create_beside_output()) && !create_on_node("/tmp") && !create_on_node("/dev/shm")) {
        warn(CAUSE_NO_COUNTER_FILE, "found no folder for the counter file, so a crash would lose the counts; "
                                    "set GOMON_LIVE_DIR to a local one");
    }
}
