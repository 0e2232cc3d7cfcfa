/* The dynamic symbols of one object. */
#ifndef GOMON_SYMBOLS_H
#define GOMON_SYMBOLS_H

#include "objects.h"

/* The entry with which the object defines a name, or NULL. */
const Elf64_Sym *symbol_entry(object holder, const char *name);

/* What the loader would take from the object for a name, or NULL. */
void *symbol_address(object holder, const char *name);

/* Asks of each name that the object exports whether the loader and dlsym are to find
 * it from now on. Where the table cannot be changed, they go on finding all. */
void symbols_offer(object holder, bool (*is_offered)(const char *name));

#endif
