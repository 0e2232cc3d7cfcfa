/* What is to be done with a call that has reached a wrapper. */
#ifndef GOMON_WAY_H
#define GOMON_WAY_H

#include "sites.h"

struct way {
    void *next;         /* NULL if the library lacks the function */
    bool is_handled;    /* or else it only passes through */
    const void *caller; /* in the application */
    struct site *site;  /* if the function is timed */
};

void way_find(struct way *way, enum entry entry, enum function function, uintptr_t buffer, const void *caller, const void *stack);

#endif
