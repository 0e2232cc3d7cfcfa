#include "route.h"

#include <errno.h>
#include <string.h>

#include "slots.h"
#include "symbols.h"
#include "warn.h"

#define LOAD_HOOK "__gmon_start__"

static void notice_unloads(uint64_t unloads) {
    static uint64_t known;
    if (unloads == known)
        return;
    known = unloads;
    bindings_forget_unloaded();
    if (library_is_gone())
        bindings_switch(NULL);
}

static bool uses_mpi(object holder) { return slot_next(&(struct slot_cursor){.holder = holder}) || is_library(holder); }

/* The wrappers go to the first library that is loaded, until another is started. */
static void admit(object holder) {
    object library = !library_current() && uses_mpi(holder) ? library_for(holder) : NULL;
    if (library)
        bindings_switch(library);
}

struct load {
    const void *inside;
    void (*next_hook)(void);
};

static bool hears_of_loads(void) {
    EACH_OBJECT(loaded) {
        if (loaded == object_shim())
            return true;
        if (symbol_address(loaded, LOAD_HOOK) || symbol_address(loaded, "__libc_start_main"))
            break; /* the C library comes before anything that was not preloaded or linked */
    }
    return false;
}

static void notice_load(void *context, uint64_t unloads) {
    struct load *load = context;
    static bool started;
    static void (*next_hook)(void);
    notice_unloads(unloads);
    object loaded = object_at(load->inside);
    bool is_start = !started && hears_of_loads();
    started = true;
    for (object later = is_start ? object_shim()->l_next : NULL; later && !next_hook; later = later->l_next)
        next_hook = symbol_address(later, LOAD_HOOK);
    load->next_hook = next_hook;

    bool had_library = library_current();
    EACH_OBJECT(holder)
        if (is_start || holder == loaded)
            admit(holder);
    /* Until there is a library, a program that looks for MPI must not find gomon's. */
    if (is_start && !library_current())
        symbols_offer(object_shim(), is_offered);
    /* No dlopen but this thread's can be under way, and it has relocated all its objects. */
    EACH_OBJECT(holder)
        if (holder == loaded || ((is_start || had_library != !!library_current()) && !bindings_are_mended(holder)))
            bindings_mend(holder);
}

/* The start-up code of every object calls this name, if anything defines it, before the object's constructors.
 * It is meant for gprof, which a program then brings itself. */
EXPORT void __gmon_start__(void) {
    int error = errno;
    struct load load = {CALLER, NULL};
    objects_hold(notice_load, &load);
    errno = error;
    if (load.next_hook)
        load.next_hook();
}

struct detour {
    enum entry entry;
    enum function function;
    const void *caller;
    void *target;
};

/* Returns where the object's own calls of a name are meant to go, if it makes any and that is not the wrapper's way. */
static void *own_target(object holder, const struct detour *detour, const char *name) {
    for (struct slot_cursor cursor = {.holder = holder}; slot_next(&cursor);) {
        if (strcmp(cursor.slot.name, name) || object_at(*cursor.slot.address) != object_shim())
            continue;
        SCOPE scope = scope_of(holder);
        void *target = scope_find(scope, name);
        return target == next_definitions[detour->entry][detour->function] ? NULL : target;
    }
    return NULL;
}

static void find_detour(void *context, uint64_t unloads) {
    struct detour *detour = context;
    const char *name = entry_name(detour->entry, detour->function, (char[MAX_FUNCTION_NAME]){0});
    notice_unloads(unloads);
    object holder = object_at(detour->caller);
    bool is_mended = !holder || bindings_are_mended(holder);
    if (holder)
        admit(holder);
    if (!is_mended) {
        if ((detour->target = own_target(holder, detour, name)) && library_current())
            warn(CAUSE_UNNOTICED_LOAD, "%s was loaded unnoticed and does not use the monitored MPI library; "
                 "its calls were told apart by where they came from", holder->l_name);
        is_mended = bindings_mend(holder);
    }
    if (!library_current() && !detour->target) {
        /* The call came through a pointer, or as the last act of a function. */
        EACH_OBJECT(loaded)
            admit(loaded);
        for (object later = object_shim()->l_next; later && !library_current() && !detour->target; later = later->l_next)
            detour->target = symbol_address(later, name);
    }
    library_learn();
    if (is_mended && library_current())
        map_put(&routed_pages, page_of(detour->caller), true);
}

void *route_find_detour(enum entry entry, enum function function, const void *caller) {
    struct detour detour = {entry, function, caller, NULL};
    objects_hold(find_detour, &detour);
    return detour.target;
}
