/* Takes gomon out of a process in which it has no work, so that every call and probe goes as it would without it. */
#ifndef GOMON_ASIDE_H
#define GOMON_ASIDE_H

#include "base.h"

enum aside {
    NOT_ASIDE,
    ASIDE_DISABLED,
    ASIDE_SECOND_COPY,
    ASIDE_UNKNOWN_LOADER,
};

extern HIDDEN enum aside aside;

/* It is for the start of the process, and needs the objects held. */
void aside_step(enum aside reason);

#endif
