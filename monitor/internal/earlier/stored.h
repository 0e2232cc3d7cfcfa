/* What a counter file on disk says of its run. */
#ifndef GOMON_STORED_H
#define GOMON_STORED_H

#include <sys/stat.h>

#include "base.h"
#include "layout.h"

struct stored {
    struct stat file;
    const char *job, *command, *output, *slurm_job, *slurm_task, *restart, *launch;
    union {
        struct header header;
        char start[32 << 10]; /* the strings point into it */
    };
};

/* Returns one block to free, or NULL if the file is no counter file. */
struct stored *stored_read(const char *path);

#endif
