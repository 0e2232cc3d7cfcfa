/* The lock on the counter file, which tells readers that the rank lives. */
#ifndef GOMON_FILE_LOCK_H
#define GOMON_FILE_LOCK_H

/* Locks a new file, for as long as the process maps it through fd. The caller closes fd. */
void file_lock_take(const char *path, int fd);

/* Closes the descriptor that keeps the lock, if there is one. It is safe in a forked child. */
void file_lock_release(void);

#endif
