/* Edits dynamic symbol tables, to control what the loader and dlsym find under MPI's names. Call inside objects_hold. */
#ifndef GOMON_EXPORTS_H
#define GOMON_EXPORTS_H

#include "library.h"

struct export {
    enum entry entry;
    enum function function; /* NO_FUNCTION if gomon has no wrapper of the name */
};

struct export export_named(const char *name);

void *wrapper_named(const char *name);

/* Whether the wrapper has nothing to do: it only times its calls, and timing is off. */
bool export_is_idle(struct export export);

/* Shows or hides each wrapper, so that a symbol lookup finds one only where it would have found the monitored library. */
void exports_update(void);

void exports_hide(void);

/* If the monitored library is local, and the wrappers thus hidden, points the library's own MPI_ symbols at them.
 * Call only once the library is initialized, and so final: an address that dlsym has returned cannot be taken back. */
void exports_redirect(void);

#endif
