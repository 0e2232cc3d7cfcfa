/* The only door into Go. The runtime starts at the first profile and not when
 * the library is loaded; docs/architecture.md says why and how. */
#ifndef GOMON_GORUNTIME_H
#define GOMON_GORUNTIME_H

#include "base.h"
#include "layout.h"

/* Returns the .prof text of a snapshot, to be freed. If Go cannot run without
 * risk to the application, returns NULL and says why. One thread at a time. */
char *go_render(const struct header *snapshot, size_t *size, const char **obstacle);

#endif
