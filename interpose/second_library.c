#include "second_library.h"

#include <dlfcn.h>

#include "map.h"
#include "memo.h"
#include "symbols.h"

atomic_bool second_library_in_use;

enum { NONE = 1 };
static struct map definitions = MAP_INIT; /* by the caller's page and the function */

/* A definition that is found keeps its caller loaded, so that the answer stays true. */
static COLD uintptr_t learn(enum entry entry, enum function function, const void *caller) {
    void *scope = library_serves(caller) ? NULL : open_scope(caller);
    if (!scope)
        return NONE;
    void *definition = definition_in(scope, entry, function);
    if (!definition || is_in_shim(definition)) {
        dlclose(scope);
        return NONE;
    }
    /* A memo does not ask who is calling, and two libraries can have the same handles. */
    if (!atomic_exchange(&second_library_in_use, true))
        memo_forget_all();
    return (uintptr_t)definition;
}

void *second_library_find(enum entry entry, enum function function, const void *caller) {
    uintptr_t key = (((uintptr_t)caller >> 12) * FUNCTION_COUNT + function) * 2 + entry;
    uintptr_t definition = map_get(&definitions, key);
    if (unlikely(!definition))
        map_put(&definitions, key, definition = learn(entry, function, caller));
    return definition == NONE ? NULL : (void *)definition;
}
