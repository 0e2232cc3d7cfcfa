/* The records of strings, which every snapshot has too. All here needs the arena's lock. */
#ifndef GOMON_DESCRIPTION_H
#define GOMON_DESCRIPTION_H

#include "buffer.h"
#include "layout.h"

/* A copy of them all. */
extern HIDDEN struct buffer description;

/* False when memory runs out. */
bool description_add(enum record_type type, const char *const *strings, size_t count);

#endif
