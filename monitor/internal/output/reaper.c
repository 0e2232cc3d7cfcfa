#include "reaper.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "system.h"

/* The ids are those of /proc, which may belong to an outer namespace. Returns 0 for none. */
static int parent_of(const char *process) {
    char path[32], stat[256];
    snprintf(path, sizeof path, "/proc/%s/stat", process);
    read_start(path, stat, sizeof stat);
    const char *name_end = strrchr(stat, ')');
    return name_end && strlen(name_end) > strlen(") S") ? atoi(name_end + strlen(") S")) : 0;
}

static bool has_mapped(const char *process, const char *part_of_path) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%s/maps", process);
    FILE *maps = fopen(path, "re");
    FREED_AT_END char *line = NULL;
    bool found = false;
    for (size_t size = 0; maps && !found && getline(&line, &size, maps) > 0;)
        found = strstr(line, part_of_path);
    if (maps)
        fclose(maps);
    return found;
}

/* Linux does not tell whether another process is a subreaper, so any rank may be. */
static bool is_below_rank(void) {
    char process[12] = "self";
    for (int parent; (parent = parent_of(process)) > 0;) {
        snprintf(process, sizeof process, "%d", parent);
        if (has_mapped(process, ".counters"))
            return true;
    }
    return false;
}

bool reaper_may_be_rank(void) {
    int is_subreaper = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
    /* Process 1 need not be an ancestor, and as a rank of this very job it may have no counter file yet. */
    return is_subreaper || getpid() == 1 || has_mapped("1", "/libmpi") || is_below_rank();
}
