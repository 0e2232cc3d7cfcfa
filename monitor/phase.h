/* Cuts the run into phases and writes them. */
#ifndef GOMON_PHASE_H
#define GOMON_PHASE_H

#include "base.h"

/* Ends the current phase and begins the next. The phase is written under the
 * prefix; with an empty one, its traffic is only in the whole-run profile. */
void phase_end(const char *prefix);

/* Returns whether the profile is safely stored. */
bool phase_write_whole_run(void);

#endif
