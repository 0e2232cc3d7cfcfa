/* What the loader and dlsym find under MPI's names. All here needs the objects held. */
#ifndef GOMON_EXPORTS_H
#define GOMON_EXPORTS_H

#include "library.h"

struct export {
    enum entry entry;
    enum function function; /* NO_FUNCTION if gomon has no wrapper of the name */
};

struct export export_named(const char *name);

void *wrapper_named(const char *name);

/* Whether the wrapper only times its calls, and timing is off. */
bool export_is_idle(struct export export);

/* Shows and hides gomon's names, so that a search finds a wrapper only where it would have found the library. */
void exports_update(void);

/* Hides them all. */
void exports_hide(void);

/* Makes the MPI_ names of a local library stand for the wrappers, whose own names are then hidden.
 * It is for a library that has been started, since an address that was handed out cannot be taken back. */
void exports_redirect(void);

#endif
