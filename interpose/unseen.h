/* Warns at exit if an MPI library was initialized in this process without gomon seeing it. */
#ifndef GOMON_UNSEEN_H
#define GOMON_UNSEEN_H

#include "base.h"

/* Call when a wrapper has initialized MPI. It also makes the choice of the monitored library final. */
void unseen_note_start(void);

#endif
