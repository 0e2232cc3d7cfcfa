#include "prune.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fnv.h"
#include "self.h"
#include "system.h"

enum { MAX_ALIKE = 20, START_DIGITS = 16 };

static char *kind_of(const struct stored *run) {
    return formatted("%s\n%s\n%d\n%s\n%s", file_name(run->output), run->command, run->header.size, run->restart, run->slurm_task);
}

static long long start_of(const struct stored *run) { return run->header.start / 1000; }

/* Visits a folder's counter files. Stops and returns false at a profile, a host file, or a counter file of another run. */
static bool each_file(const char *folder, const char *kind, long long start, int (*visit)(const char *)) {
    DIR *files = opendir(folder);
    bool alike = files;
    for (struct dirent *entry; alike && (entry = readdir(files));) {
        FREED_AT_END char *path = formatted("%s/%s", folder, entry->d_name);
        FREED_AT_END struct stored *run = path && !fnmatch("*.counters", entry->d_name, 0) ? stored_read(path) : NULL;
        FREED_AT_END char *its_kind = run ? kind_of(run) : NULL;
        alike = run ? its_kind && !strcmp(its_kind, kind) && (run->header.rank != 0 || start_of(run) == start)
                    : fnmatch("*.prof", entry->d_name, 0) && fnmatch("*.host", entry->d_name, 0);
        if (alike && run && visit)
            visit(path);
    }
    if (files)
        closedir(files);
    return alike;
}

static int is_entry(const struct dirent *entry) { return strlen(entry->d_name) > START_DIGITS + 1; }

static int latest_first(const struct dirent **a, const struct dirent **b) { return strcmp((*b)->d_name, (*a)->d_name); }

/* A folder that changed since this rank began may still be filling. One with profiles is left to a keeper. */
static void prune(const char *earlier, const char *index, const char *kind) {
    struct dirent **entries = NULL;
    int count = scandir(index, &entries, is_entry, latest_first);
    for (int i = 0, kept = 0; i < count; free(entries[i++])) {
        const char *name = entries[i]->d_name;
        FREED_AT_END char *folder = formatted("%s/%s", earlier, name + START_DIGITS + 1), *entry = formatted("%s/%s", index, name);
        long long start = strtoll(name, NULL, 16);
        struct stat info;
        if (!folder || !entry || lstat(folder, &info) || !S_ISDIR(info.st_mode) || ++kept <= MAX_ALIKE)
            continue;
        if (nanoseconds_of(info.st_mtim) < self.start && each_file(folder, kind, start, NULL)) {
            each_file(folder, kind, start, unlink);
            rmdir(folder);
            rmdir(entry);
        }
    }
    free(entries);
}

void prune_after(const char *earlier, const char *folder, const struct stored *moved) {
    FREED_AT_END char *kind = kind_of(moved);
    FREED_AT_END char *index = kind ? formatted("%s/.alike/%08x", earlier, fnv32(kind)) : NULL;
    FREED_AT_END char *entry = index ? formatted("%s/%0*llx-%s", index, START_DIGITS, start_of(moved), folder) : NULL;
    if (entry && make_parents(entry) && mkdir(entry, 0777) == 0)
        prune(earlier, index, kind);
}
