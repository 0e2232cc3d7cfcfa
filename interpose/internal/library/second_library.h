/* Modules that a program loads, as Python does, can each bring their own MPI: a
 * serial stub beside the real library. The preload takes the calls of all,
 * and must hand each back to the library that it was meant for. */
#ifndef GOMON_SECOND_LIBRARY_H
#define GOMON_SECOND_LIBRARY_H

#include "library.h"

/* Non-null if the program was linked with a real MPI, which then serves every caller. */
extern int PMPI_Comm_rank(handle, int *) __attribute__((weak));

/* True once a call has gone to a library other than the monitored one. */
extern HIDDEN atomic_bool second_library_in_use;

void *second_library_find(enum entry entry, enum function function, const void *caller);

/* Returns the function in the caller's own library, if that is not the monitored one. */
INLINE void *second_definition(enum entry entry, enum function function, const void *caller) {
    return likely(PMPI_Comm_rank) ? NULL : second_library_find(entry, function, caller);
}

#endif
