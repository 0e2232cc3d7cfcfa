/* Runs this library as a program, so that the application never knows of it. */
#ifndef GOMON_SPAWN_H
#define GOMON_SPAWN_H

#include "base.h"

/* Starts a keeper on a listening socket, or returns false with errno set. */
bool spawn_keeper(int listener);

#endif
