/* Takes gomon out of a process that it will not monitor, so that calls and symbol lookups go as they would without it. */
#ifndef GOMON_PASSTHROUGH_H
#define GOMON_PASSTHROUGH_H

#include "base.h"

enum passthrough {
    NO_PASSTHROUGH,
    PASSTHROUGH_DISABLED,
    PASSTHROUGH_SECOND_COPY,
    PASSTHROUGH_UNKNOWN_LOADER,
};

extern HIDDEN enum passthrough passthrough;

/* Hides the wrappers and restores the slots bound to them. Call at process start-up, inside objects_hold. */
void passthrough_begin(enum passthrough reason);

#endif
