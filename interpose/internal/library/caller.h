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

/* It needs the objects held. */
enum caller caller_of(object holder);

/* Kept page by page, since the bindings can be loaded at any time. */
extern HIDDEN struct map callers_by_page;
INLINE uintptr_t page_of(const void *address) { return (uintptr_t)address >> 12; }

COLD enum caller caller_learn(const void *address);

INLINE enum caller caller_at(const void *address) {
    enum caller known = map_get(&callers_by_page, page_of(address));
    return likely(known) ? known : caller_learn(address);
}

#endif
