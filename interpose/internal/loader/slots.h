/* A slot is a word that the loader fills with a function's address: a GOT entry, or a function pointer in an object's data. */
#ifndef GOMON_SLOTS_H
#define GOMON_SLOTS_H

#include "objects.h"

struct slot {
    object holder;
    void **address;
    const char *name;
    bool is_weak;
    bool is_for_calls; /* only the PLT reads it, so the program cannot copy the address */
    bool is_unbound;   /* the loader binds it at the first call */
};

/* To iterate, start with only holder set. */
struct slot_cursor {
    object holder;
    size_t index;
    struct slot slot;
};

/* Moves to the next slot whose name starts with MPI or PMPI; false after the last. */
bool slot_next(struct slot_cursor *cursor);

bool slot_bind(const struct slot *slot, const void *target);

#endif
