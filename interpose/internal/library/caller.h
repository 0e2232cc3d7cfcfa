/* Tells the application's calls from those that only implement one. */
#ifndef GOMON_CALLER_H
#define GOMON_CALLER_H

#include "library.h"
#include "map.h"

#define CALLER __builtin_return_address(0)

enum caller {
    CALLER_OTHER = 1, /* the application, or a tool */
    CALLER_FORTRAN,   /* the library's Fortran bindings */
    CALLER_LIBRARY,
    CALLER_RMA_COMPONENT, /* the part of Open MPI that carries RMA in messages */
};

extern HIDDEN struct map callers_by_page;

COLD enum caller caller_learn(const void *address);

INLINE enum caller caller_at(const void *address) {
    enum caller known = map_get(&callers_by_page, (uintptr_t)address >> 12);
    return likely(known) ? known : caller_learn(address);
}

/* ROMIO calls a few functions by their MPI_ names. The test is made for their
 * kind only, because a callback that ends in a tail call seems to come from
 * the library too. */
INLINE bool library_is_calling(const void *address) { return caller_at(address) >= CALLER_LIBRARY; }

/* Whether the program, or a tool loaded before gomon, defines the MPI_ name. */
bool is_shadowed(enum function function);

/* Whether a call by the PMPI_ name is the first that gomon sees of a call by the application. */
bool stands_for_application(enum function function, const void *address);

#endif
