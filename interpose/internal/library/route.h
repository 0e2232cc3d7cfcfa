/* Keeps each call on its way to the library that the loader would have given it.
 *
 * A program can hold several: a serial stub beside a real MPI, as under Python. Who calls cannot be told
 * from a return address, which lies after a tail call. So each object's bindings are mended when it is
 * loaded, and what reaches a wrapper is meant for the monitored library. */
#ifndef GOMON_ROUTE_H
#define GOMON_ROUTE_H

#include "rebind.h"

COLD void *route_find_detour(enum entry entry, enum function function, const void *caller);

/* Returns NULL, unless the call is not for next_definitions after all: its object was loaded
 * unnoticed and uses another library, or there is no library, only a stub. */
INLINE void *route_detour(enum entry entry, enum function function, const void *caller) {
    return likely(map_get(&routed_pages, page_of(caller))) ? NULL : route_find_detour(entry, function, caller);
}

#endif
