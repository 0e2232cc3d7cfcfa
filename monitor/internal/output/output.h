#ifndef GOMON_OUTPUT_H
#define GOMON_OUTPUT_H

#include "base.h"
#include "layout.h"

/* Stores a snapshot as <prefix>.<rank>.prof, or without a keeper as raw counters, or
 * warns and returns false. A durable file is on disk on return. */
bool output_write(const struct header *snapshot, const char *prefix, bool durable);

/* Prints the profile to standard output or error instead; false if it could not. */
bool output_print(const struct header *snapshot, int fd);

#endif
