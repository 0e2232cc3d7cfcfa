/* Runs this library as a program, so that the application never knows of it. */
#ifndef GOMON_SPAWN_H
#define GOMON_SPAWN_H

#include <errno.h>

#include "base.h"

/* For want of room for the keeper's threads. The kernel says EAGAIN, as it does of a socket whose queue is full. */
enum { ENOTHREADS = EUSERS };

/* Starts a keeper on a listening socket, or returns false with errno set. */
bool spawn_keeper(int listener);

#endif
