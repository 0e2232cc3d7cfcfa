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

/* Shows and hides gomon's names, so that a search finds a wrapper only where it would have found the library. */
void exports_offer(void);

/* Makes the library's own MPI_ names stand for the wrappers, so that a search through its handle finds them too.
 * It is for a library that has been started, since an address that was handed out cannot be taken back. */
void exports_redirect(void);

#endif
