/* Takes gomon out of a process in which it has no work, so that every call and probe goes as it would without it. */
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

/* It is for the start of the process, and needs the objects held. */
void bypass_begin(enum bypass reason);

#endif
