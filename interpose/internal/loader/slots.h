/* The words through which an object reaches the functions that the loader binds for it. */
#ifndef GOMON_SLOTS_H
#define GOMON_SLOTS_H

#include "objects.h"

struct slot {
    object holder;
    void **address;
    const char *name;
    bool is_weak;
    bool is_for_calls; /* the program cannot copy what it holds */
    bool is_unbound;   /* the loader binds it at the first call */
};

/* Starts with only the holder set. */
struct slot_cursor {
    object holder;
    size_t index;
    struct slot slot;
};

/* Moves to the next slot whose name starts with MPI or PMPI; false after the last. */
bool slot_next(struct slot_cursor *cursor);

bool slot_bind(const struct slot *slot, const void *target);

#endif
