/* The dynamic symbols of one object. */
#ifndef GOMON_SYMBOLS_H
#define GOMON_SYMBOLS_H

#include "objects.h"

/* The object's definition of a name, even if symbols_edit has hidden it, or NULL. */
const Elf64_Sym *symbol_entry(object holder, const char *name);

/* The address that the loader would find in the object for a name, or NULL. */
void *symbol_address(object holder, const char *name);

/* The first definition in the objects that were loaded after holder, or NULL. */
void *symbol_after(object holder, const char *name);

/* Gets an exported function's name and address. Returns the address that the loader
 * and dlsym are to find from then on, or NULL to hide the name. */
typedef void *symbol_editor(const char *name, void *address);

/* Applies edit to each function that the object defines. Does nothing if the symbol table cannot be made writable. */
void symbols_edit(object holder, symbol_editor *edit);

#endif
