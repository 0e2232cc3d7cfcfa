#include "route.h"

#include <string.h>

#include "exports.h"
#include "passthrough.h"
#include "symbols.h"
#include "warn.h"

struct detour {
    enum entry entry;
    enum function function;
    const void *caller;
    void *target;
};

/* For an object that was not rebound. If its slot for the name points into gomon, returns the definition that the loader
 * would have chosen without gomon. Returns NULL if there is no such slot, or if the wrapper forwards there anyway. */
static void *own_target(object holder, const struct detour *detour, const char *name) {
    for (struct slot_cursor cursor = {.holder = holder}; slot_next(&cursor);) {
        if (strcmp(cursor.slot.name, name) || object_at(*cursor.slot.address) != object_shim())
            continue;
        SCOPE scope = scope_of(holder);
        void *target = scope_find(scope, name);
        return target == wrapper_named(name) || target == next_definitions[detour->entry][detour->function] ? NULL : target;
    }
    return NULL;
}

static void find_detour(void *context, uint64_t unloads) {
    struct detour *detour = context;
    const char *name = entry_name(detour->entry, detour->function, (char[MAX_FUNCTION_NAME]){0});
    if (passthrough) { /* the caller copied the wrapper's address before pass-through began, or its slot could not be restored */
        detour->target = symbol_after(object_shim(), name);
        return;
    }
    rebind_notice_unloads(unloads);
    object holder = object_at(detour->caller);
    bool is_rebound = !holder || rebind_is_done(holder);
    if (holder)
        rebind_adopt_library(holder);
    if (!is_rebound) {
        if ((detour->target = own_target(holder, detour, name)) && library_current())
            warn(CAUSE_UNNOTICED_LOAD, "%s was loaded unnoticed and does not use the monitored MPI library; "
                 "its calls were told apart by where they came from", holder->l_name);
        is_rebound = rebind_object(holder);
    }
    if (!library_current() && !detour->target) {
        /* The calling object has no library, so the call came through a function pointer or was a tail call. */
        EACH_OBJECT(loaded)
            rebind_adopt_library(loaded);
        if (!library_current())
            detour->target = symbol_after(object_shim(), name);
    }
    library_learn();
    if (is_rebound && library_current())
        map_put(&routed_pages, page_of(detour->caller), true);
}

void *route_find_detour(enum entry entry, enum function function, const void *caller) {
    struct detour detour = {entry, function, caller, NULL};
    objects_hold(find_detour, &detour);
    return detour.target;
}
