/* Classifies a return address, to tell the application's MPI calls from those that the library makes itself. */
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

/* Call inside objects_hold. */
enum caller caller_of(object holder);

/* A cache of caller_of by code page. It fills on demand, since the Fortran bindings can be loaded at any time. */
extern HIDDEN struct map callers_by_page;
INLINE uintptr_t page_of(const void *address) { return (uintptr_t)address >> 12; }

COLD enum caller caller_learn(const void *address);

INLINE enum caller caller_at(const void *address) {
    enum caller known = map_get(&callers_by_page, page_of(address));
    return likely(known) ? known : caller_learn(address);
}

#endif
