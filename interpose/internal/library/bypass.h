/* Takes gomon out of a process that it will not monitor, so that calls and symbol lookups go as they would without it. */
#ifndef GOMON_BYPASS_H
#define GOMON_BYPASS_H

#include "base.h"

enum bypass {
    NO_BYPASS,
    BYPASS_DISABLED,
    BYPASS_SECOND_COPY,
    BYPASS_UNKNOWN_LOADER,
};

extern HIDDEN enum bypass bypass;

/* Hides the wrappers and restores the slots bound to them. Call at process start-up, inside objects_hold. */
void bypass_begin(enum bypass reason);

#endif
