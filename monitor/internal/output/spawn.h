/* Runs this library as a program, so that the application never knows of it. */
#ifndef GOMON_SPAWN_H
#define GOMON_SPAWN_H

#include <errno.h>

#include "base.h"

/* The errno for a lack of room for the keeper's threads. The kernel says EAGAIN, as it does of a socket whose queue is full. */
enum { ENOTHREADS = EUSERS };

/* Starts a keeper on a listening socket and leaves it an orphan, or returns false with errno set. */
bool spawn_keeper(int listener);

/* The same, but the keeper is no orphan, and this returns once it has ended. It is killed a second after the connection is shut down. */
bool spawn_keeper_and_wait(int listener, int connection);

#endif
