/* Reads the loaded objects themselves. Unlike dlsym and dladdr, this never waits
 * for another thread's dlopen, and leaves dlerror alone. */
#ifndef GOMON_OBJECTS_H
#define GOMON_OBJECTS_H

#include "base.h"

bool in_same_object(const void *a, const void *b);

/* Returns the function to which the loader has bound one of the names, for the object
 * that holds an address. NULL if that calls none of them, or is bound lazily and has not yet. */
const void *bound_function(const void *address, const char *const *names, size_t count);

/* How many objects have been unloaded so far. */
uint64_t objects_unloaded(void);

#endif
