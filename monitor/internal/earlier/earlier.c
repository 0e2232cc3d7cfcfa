#include "earlier.h"

#include <ctype.h>
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arena.h"
#include "fnv.h"
#include "prune.h"
#include "self.h"
#include "settings.h"
#include "stored.h"
#include "system.h"

/* A rank has not ended while its live counter file exists: it still runs, or has died and is yet to be recovered. */
static bool has_ended(const struct stored *old) {
    if (nanoseconds_of(old->file.st_mtim) >= self.start || (old->header.pid == getpid() && old->header.start == self.start))
        return false;
    const char *own = arena_file() ?: "";
    FREED_AT_END char *live = formatted("%.*s%s.%d.%d-%llx.counters", folder_length(own), own, file_name(old->output), old->header.rank,
                                        old->header.pid, (long long)(old->header.start / 1000000));
    return live && access(live, F_OK) != 0;
}

static char *add_label(char *end, const char *label, const char *value) {
    char *next = *value ? end + sprintf(end, "%s-%.20s-", label, value) : end;
    for (; end < next; end++)
        if (!isascii(*end) || (!isalnum(*end) && *end != '-'))
            *end = '_';
    return next;
}

/* The same as outdir's tag, so that a run stays together whoever moves its files. */
static char *tag_of(const struct stored *old) {
    char labels[96] = "";
    add_label(add_label(add_label(labels, "slurm", old->slurm_job), "task", old->slurm_task), "restart", old->restart);
    long long start = old->header.size == 1 ? old->header.start / 1000 : 0;
    FREED_AT_END char *key = formatted("%s%s %d %lld\n", old->job, old->launch, old->header.size, start);
    return key ? formatted("%s%08x", labels, fnv32(key)) : NULL;
}

static int last_number(const char *earlier, const char *tag) {
    DIR *folders = opendir(earlier);
    int last = 1;
    size_t length = strlen(tag);
    for (struct dirent *entry; folders && (entry = readdir(folders));)
        if (!strncmp(entry->d_name, tag, length) && entry->d_name[length] == '-' && atoi(entry->d_name + length + 1) > last)
            last = atoi(entry->d_name + length + 1);
    if (folders)
        closedir(folders);
    return last;
}

/* The rank that a name such as output.3.counters gives, or -1. */
static int rank_in(const char *name) {
    const char *extension = strrchr(name, '.'), *dot = extension ? memrchr(name, '.', extension - name) : NULL;
    int rank, length = 0;
    return dot && sscanf(dot, ".%8d.counters%n", &rank, &length) == 1 && length && !dot[length] ? rank : -1;
}

/* Whether the folder has a file of the same rank from another process. */
static bool has_other_process(const char *folder, const struct header *old) {
    DIR *files = opendir(folder);
    struct dirent *entry = NULL;
    while (files && (entry = readdir(files)) && rank_in(entry->d_name) != old->rank) {}
    FREED_AT_END char *path = entry ? formatted("%s/%s", folder, entry->d_name) : NULL;
    FREED_AT_END struct stored *there = path ? stored_read(path) : NULL;
    if (files)
        closedir(files);
    return there && (there->header.pid != old->pid || there->header.start != old->start);
}

/* Runs with the same tag get the folders tag, tag-2, tag-3 and so on. */
static char *folder_for(const char *earlier, const struct stored *old) {
    FREED_AT_END char *tag = tag_of(old);
    if (!tag)
        return NULL;
    int last = last_number(earlier, tag);
    char *folder = last > 1 ? formatted("%s/%s-%d", earlier, tag, last) : formatted("%s/%s", earlier, tag);
    if (!folder || !has_other_process(folder, &old->header))
        return folder;
    free(folder);
    return formatted("%s/%s-%d", earlier, tag, last + 1);
}

/* Of two jobs that move one file, only one wins the link. The other may find its rival's new file under the old name. */
static void move(const char *path, const struct stored *old) {
    FREED_AT_END char *earlier = formatted("%.*searlier", folder_length(path), path);
    FREED_AT_END char *folder = earlier ? folder_for(earlier, old) : NULL;
    FREED_AT_END char *moved = folder ? formatted("%s/%s", folder, file_name(path)) : NULL;
    struct stat linked;
    if (!moved || !make_parents(moved) || link(path, moved) || lstat(moved, &linked))
        return;
    bool is_old = linked.st_ino == old->file.st_ino;
    if (unlink(is_old ? path : moved) == 0 && is_old && old->header.rank == 0)
        prune_after(earlier, file_name(folder), old);
}

void earlier_vacate(const char *path) {
    FREED_AT_END struct stored *old = stored_read(path);
    if (old && has_ended(old))
        move(path, old);
}

void earlier_clear_output(void) {
    const char *output = settings.output_path;
    FREED_AT_END char *folder = output && !self.spawned ? strndup(output, folder_length(output)) : NULL;
    DIR *files = folder ? opendir(folder) : NULL;
    for (struct dirent *entry; files && (entry = readdir(files));) {
        int rank = rank_in(entry->d_name);
        if ((rank != self.rank && (self.rank != 0 || rank < self.size)) || strstr(entry->d_name, "-spawn-"))
            continue;
        FREED_AT_END char *path = formatted("%s%s", folder, entry->d_name);
        FREED_AT_END struct stored *old = path ? stored_read(path) : NULL;
        if (old && old->header.rank == rank && !strcmp(file_name(old->output), file_name(settings.output)) && has_ended(old))
            move(path, old);
    }
    if (files)
        closedir(files);
}
