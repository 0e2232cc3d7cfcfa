/* The dynamic symbols of one object. */
#ifndef GOMON_SYMBOLS_H
#define GOMON_SYMBOLS_H

#include "objects.h"

/* The entry with which the object defines a name, or NULL. */
const Elf64_Sym *symbol_entry(object holder, const char *name);

/* What the loader would take from the object for a name, or NULL. */
void *symbol_address(object holder, const char *name);

/* The first definition in the objects that were loaded after one, or NULL. */
void *symbol_after(object holder, const char *name);

/* Is told an exported name and the address it stands for. Returns the address that the loader
 * and dlsym are to find from now on, or NULL if they are to pass over the name. */
typedef void *symbol_editor(const char *name, void *address);

/* Where the table cannot be changed, it stays as it is. */
void symbols_edit(object holder, symbol_editor *edit);

#endif
