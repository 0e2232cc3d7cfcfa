/* A keeper for one request, which is gone before the program goes on: for a rank that may leave no orphan. */
#ifndef GOMON_BRIEF_H
#define GOMON_BRIEF_H

#include "base.h"

struct brief_keeper;

/* Takes over a listening socket, with that connection in its queue. Returns NULL with errno set on failure. */
struct brief_keeper *brief_keeper_start(int listener, int connection);

/* Shuts the connection down, and waits for its end. Returns false with errno set if it never ran. */
bool brief_keeper_end(struct brief_keeper *keeper);

#endif
