/* The lock on the counter file, which tells readers that the rank lives. */
#ifndef GOMON_LIFE_H
#define GOMON_LIFE_H

/* Locks a new file, for as long as the process maps it through fd. The caller closes fd. */
void life_lock(const char *path, int fd);

/* Closes the descriptor that keeps the lock, if there is one. It is safe in a forked child. */
void life_release(void);

#endif
