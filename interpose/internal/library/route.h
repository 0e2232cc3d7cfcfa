/* Catches the rare call that reaches a wrapper but is not meant for the monitored library. Rebinding (rebind.h)
 * prevents most such calls. The rest are told by their return address, and take a detour to their own target. */
#ifndef GOMON_ROUTE_H
#define GOMON_ROUTE_H

#include "rebind.h"

COLD void *route_find_detour(enum entry entry, enum function function, const void *caller);

/* Returns NULL for a call that goes to next_definitions. Returns the function to call instead if the calling object
 * was loaded unnoticed and uses another library, or if the process has only a serial stub. */
INLINE void *route_detour(enum entry entry, enum function function, const void *caller) {
    return likely(map_get(&routed_pages, page_of(caller))) ? NULL : route_find_detour(entry, function, caller);
}

#endif
