/* A thread of gomon's within a rank. */
#ifndef GOMON_THREAD_H
#define GOMON_THREAD_H

#include <pthread.h>

#include "base.h"

/* It has a small stack, and takes none of the program's signals. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
