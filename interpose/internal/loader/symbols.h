/* Questions to the dynamic loader. */
#ifndef GOMON_SYMBOLS_H
#define GOMON_SYMBOLS_H

#include <stdbool.h>

/* Where the object that holds an address is loaded, or NULL. */
const void *base_of(const void *address);

bool is_in_shim(const void *address);

/* dlsym, which leaves no error for the application's dlerror to find. */
void *lookup(void *scope, const char *name);

/* Returns a handle on the shared object that holds an address, or NULL. */
void *open_scope(const void *address);

/* Returns a handle on a loaded object that reaches a definition of the name
 * outside gomon, or NULL. RTLD_NEXT would miss what was loaded with RTLD_LOCAL,
 * as Python's modules are. */
void *find_scope(const char *name);

/* Whether the program, or an object loaded before gomon, defines a name that gomon does. */
bool is_defined_earlier(const char *name);

#endif
