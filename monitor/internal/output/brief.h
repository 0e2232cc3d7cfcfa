/* A *brief* keeper serves one request, and exits before the program goes on. It is for a rank that may leave no orphan (reaper.h). */
#ifndef GOMON_BRIEF_H
#define GOMON_BRIEF_H

#include "base.h"

struct brief_keeper;

/* Takes over a listening socket, whose queue holds the connection. Returns NULL with errno set on failure. */
struct brief_keeper *brief_keeper_start(int listener, int connection);

/* Shuts the connection down, and waits for the keeper to exit. Returns false with errno set if the keeper never ran. */
bool brief_keeper_end(struct brief_keeper *keeper);

#endif
