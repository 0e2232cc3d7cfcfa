/* Operating-system services, used so that the application never notices. */
#ifndef GOMON_SYSTEM_H
#define GOMON_SYSTEM_H

#include <pthread.h>

#include "base.h"

#define PRINTF(format_index) __attribute__((format(printf, format_index, format_index + 1)))

/* Nanoseconds since 1970. */
int64_t now(void);

/* Returns a string to free, or NULL when memory runs out. */
PRINTF(1) char *formatted(const char *format, ...);

/* Reads the start of a file, ends it with a NUL and returns its length. */
size_t read_start(const char *path, char *buffer, size_t size);

/* Writes everything, or returns false with errno set. A closed pipe or a limit
 * on file size raises no signal. */
bool write_all(int fd, const void *data, size_t size);

/* Returns the part of a path after the last slash. */
const char *file_name(const char *path);

/* Creates the directories above a file, or returns false with errno set. */
bool make_parents(const char *path);

/* Creates a hidden file beside path, to be renamed when it is complete.
 * Returns its descriptor and a name to free, or -1 with errno set. */
int open_draft(const char *path, char **draft);

/* Starts a thread that takes none of the application's signals. */
bool start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
