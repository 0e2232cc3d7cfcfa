#include "live.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <signal.h>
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
static bool create_in(const char *directory) {
    char *path = formatted("%s/%s.%d.%d-%llx.counters", directory, file_name(settings.output), self.rank, (int)getpid(),
                           (long long)(self.start / 1000000));
    bool created = path && arena_move_to_file(path);
    free(path);
    return created;
}

static bool create_beside_output(void) {
    char *path = strdup(settings.output_path);
    const char *directory = path && make_parents(path) ? dirname(path) : NULL;
    bool created = directory && suits_mapping(directory) && create_in(directory);
    free(path);
    return created;
}

/* Anyone can write to the parent, so the folder must prove to be the user's own. */
static bool create_on_node(const char *parent) {
    char *directory = suits_mapping(parent) ? formatted("%s/gomon-%d", parent, (int)geteuid()) : NULL;
    struct stat info;
    bool created = directory && (mkdir(directory, 0700) == 0 || errno == EEXIST) && lstat(directory, &info) == 0 &&
                   S_ISDIR(info.st_mode) && info.st_uid == geteuid() && create_in(directory);
    free(directory);
    return created;
}

void live_file_create(void) {
    if (settings.live_dir) {
        if (!create_in(settings.live_dir))
            warn(CAUSE_NO_COUNTER_FILE, "cannot keep counters in %s (GOMON_LIVE_DIR): %m; a crash would lose them",
                 settings.live_dir);
    } else if (!create_beside_output() && !create_on_node("/tmp") && !create_on_node("/dev/shm")) {
        warn(CAUSE_NO_COUNTER_FILE, "found no folder for the counter file, so a crash would lose the counts; "
                                    "set GOMON_LIVE_DIR to a local one");
    }
}

static bool is_locked(int directory, const char *name) {
    int fd = openat(directory, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool locked = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
    if (fd >= 0)
        close(fd);
    return locked;
}

bool live_rank_runs(int pid) {
    if (pid <= 0 || pid == getpid() || !arena_file() || (kill(pid, 0) && errno == ESRCH))
        return false;
    /* The id may have passed to some other process, but the lock has not. */
    char *own = strdup(arena_file()), *start = formatted("%s.%d.%d-", file_name(settings.output), self.rank, pid);
    DIR *directory = own && start ? opendir(dirname(own)) : NULL;
    bool runs = false;
    for (struct dirent *entry; directory && !runs && (entry = readdir(directory));)
        runs = !strncmp(entry->d_name, start, strlen(start)) && is_locked(dirfd(directory), entry->d_name);
    if (directory)
        closedir(directory);
    free(own);
    free(start);
    return runs;
}
