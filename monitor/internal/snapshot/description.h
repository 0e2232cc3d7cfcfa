/* The text records (run, spool, functions, objects), which every snapshot repeats. All here needs the arena's lock. */
#ifndef GOMON_DESCRIPTION_H
#define GOMON_DESCRIPTION_H

#include "buffer.h"
#include "layout.h"

/* A copy of all text records so far. */
extern HIDDEN struct buffer description;

/* False when memory runs out. */
bool description_add(enum record_type type, const char *const *strings, size_t count);

#endif
