/* Locks that are safe in a program that cancels its threads, or ends MPI from a signal handler. */
#ifndef GOMON_LOCK_H
#define GOMON_LOCK_H

#include <pthread.h>

#include "base.h"

/* How many locks this thread holds or waits for. At the start of a wrapper it
 * is 0, unless a signal handler has interrupted gomon. */
extern HIDDEN THREAD_LOCAL volatile int locks_held;

/* A thread that holds one cannot be cancelled. */
void lock_take(pthread_mutex_t *mutex);
void lock_release(pthread_mutex_t *mutex);

#endif
