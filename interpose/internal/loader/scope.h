/* Where the loader looks for an object's symbols, and in what order. */
#ifndef GOMON_SCOPE_H
#define GOMON_SCOPE_H

#include "objects.h"

struct scope {
    object *objects;
    size_t count;
};

/* Whether the loader's private data is laid out as gomon expects. If not, every scope is empty. */
bool scopes_are_readable(void);

/* A copy, to be freed; empty when memory runs out. That of the program is the global scope. */
struct scope scope_of(object user);

#define SCOPE __attribute__((cleanup(scope_free))) struct scope
void scope_free(struct scope *scope);

/* Whether an object is in the global scope. One that is being loaded joins it after its constructors, since glibc 2.31. */
bool scope_is_global(object member);

/* Whether the member stays loaded for as long as the user does: it came with the program, or by the user's dlopen. */
bool scope_keeps(object user, object member);

/* The objects before and after gomon; none of either if it is not in the scope. */
struct scope scope_ahead(struct scope scope);
struct scope scope_behind(struct scope scope);

/* The first object that defines a name, or its definition. Both pass over gomon, and give NULL if there is none. */
object scope_definer(struct scope scope, const char *name);
void *scope_find(struct scope scope, const char *name);

/* What the loader would find now, which may be gomon's. */
void *scope_lookup(struct scope scope, const char *name);

#endif
