/* Says so, when the process ends, if MPI ran in it and gomon did not see it start. */
#ifndef GOMON_UNSEEN_H
#define GOMON_UNSEEN_H

#include "base.h"

/* Notes that the wrappers have started their library. */
void unseen_note_start(void);

#endif
