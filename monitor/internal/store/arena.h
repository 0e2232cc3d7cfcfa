/* The *arena* is the log of records that holds every counter. It lives in a mapped file
 * where it can, so that it outlasts a process that is killed. Records never move. */
#ifndef GOMON_ARENA_H
#define GOMON_ARENA_H

#include "base.h"
#include "layout.h"

/* Starts the log in ordinary memory. */
bool arena_create(const struct header *header);

/* Moves the log to a new file, or returns false with errno set. No other
 * thread may be counting. */
bool arena_move_to_file(const char *path);

/* The file's name, or NULL if there is none. */
const char *arena_file(void);

/* Deletes the file. The log lives on in memory. */
void arena_remove_file(void);

/* The functions below need the lock, and so does any change to a record
 * other than counting in a cell. */
void arena_lock(void);
void arena_unlock(void);

struct header *arena_header(void);

/* Returns a new descriptor of the file, for reading and writing and with no lock on it, or -1. */
int arena_open_file(void);

/* Returns a zeroed record, or NULL when memory runs out. Readers of the file
 * see it once the lock is released. */
void *arena_append(enum record_type type, size_t size);

#endif
