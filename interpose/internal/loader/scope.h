/* Lookup scopes: the objects in which the loader searches for an object's symbols, in order. */
#ifndef GOMON_SCOPE_H
#define GOMON_SCOPE_H

#include "objects.h"

struct scope {
    object *objects;
    size_t count;
};

/* Whether the loader's private data is laid out as gomon expects. If not, every scope is empty. */
bool scopes_are_readable(void);

/* A copy of the object's scope, to be declared as SCOPE; empty when memory runs out. The program's is the global scope. */
struct scope scope_of(object user);

#define SCOPE __attribute__((cleanup(scope_free))) struct scope
void scope_free(struct scope *scope);

/* Whether an object is in the global scope. One that is being loaded joins it after its constructors, since glibc 2.31. */
bool scope_is_global(object member);

/* Whether member stays loaded as long as user does: it came with the program, or is in one of user's local scopes. */
bool scope_keeps(object user, object member);

/* The part of a scope before gomon, and the part after it. Both are empty if gomon is not in the scope. */
struct scope scope_ahead(struct scope scope);
struct scope scope_behind(struct scope scope);

/* The first object that defines a name, and the address of that definition. Both skip gomon, and give NULL if there is none. */
object scope_definer(struct scope scope, const char *name);
void *scope_find(struct scope scope, const char *name);

/* Like scope_find, but includes gomon's visible symbols, as the loader does. */
void *scope_lookup(struct scope scope, const char *name);

#endif
