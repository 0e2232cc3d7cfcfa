/* Hears of each object that is loaded, before its constructors run, and has its bindings mended. */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "bindings.h"
#include "exports.h"
#include "slots.h"
#include "symbols.h"

#define LOAD_HOOK "__gmon_start__"

/* What the objects would have called without gomon. */
static void (*next_hook)(void);

static void *hide_all(const char *name, void *address) { return (void)name, (void)address, NULL; }
static void *hide_hook(const char *name, void *address) { return strcmp(name, LOAD_HOOK) ? address : NULL; }

static bool is_gomon(object candidate) {
    return candidate != _r_debug.r_map && symbol_entry(candidate, LOAD_HOOK) && symbol_entry(candidate, "PMPI_Init");
}

/* A site and a user may each preload a copy. The first does the work, and is returned. */
static object retire_copies(void) {
    object first = NULL;
    EACH_OBJECT(loaded) {
        if (is_gomon(loaded) && first)
            symbols_edit(loaded, hide_all);
        else if (is_gomon(loaded))
            first = loaded;
    }
    return first;
}

/* A program that is built for gprof defines the hook, and would be found first. */
static void take_hook(void) {
    EACH_OBJECT(loaded) {
        void *hook = loaded == object_shim() ? NULL : symbol_address(loaded, LOAD_HOOK);
        if (hook && !next_hook)
            next_hook = hook;
        if (hook)
            symbols_edit(loaded, hide_hook);
    }
}

/* The loader keeps a global object for as long as another is bound to it, but does not know of gomon's
 * bindings. Returns the name of one that the user needs and that nothing else keeps, or NULL. */
static const char *lender_to(object user) {
    for (struct slot_cursor cursor = {.holder = user}; slot_next(&cursor);) {
        SCOPE scope = scope_of(user);
        object definer = scope_definer(scope, cursor.slot.name);
        if (definer && definer != _r_debug.r_map)
            return scope_is_local(user, definer) ? NULL : definer->l_name;
    }
    return NULL;
}

struct load {
    const void *inside;
    const char *lender;
};

static void notice_load(void *context, uint64_t unloads) {
    struct load *load = context;
    static object working_copy;
    bool is_start = !working_copy && scope_is_global(object_shim());
    if (!working_copy)
        working_copy = retire_copies();
    object loaded = object_at(load->inside);
    if (working_copy != object_shim() || !loaded)
        return;
    if (is_start)
        take_hook();
    bindings_notice_unloads(unloads);

    object library = library_current();
    EACH_OBJECT(holder)
        if (is_start || holder == loaded)
            bindings_admit(holder);
    if (is_start || (library && symbol_address(loaded, "MPI_Init")))
        exports_offer();

    /* Within a dlopen no other can be under way, so every object is relocated. Some may not call the hook. */
    bool is_opened = !scope_is_global(loaded);
    bool mends_all = is_start || library != library_current() || (library && is_opened);
    EACH_OBJECT(holder)
        if (holder == loaded || (mends_all && !bindings_are_mended(holder)))
            bindings_mend(holder);
    load->lender = is_opened ? lender_to(loaded) : NULL;
}

/* The start-up code of every object calls this name, if anything defines it. It is meant for gprof. */
EXPORT __attribute__((no_sanitize_address)) void __gmon_start__(void) {
#ifdef __SANITIZE_ADDRESS__
    /* This comes before the constructor that would start the sanitizer. */
    extern void __asan_init(void);
    __asan_init();
#endif
    int error = errno;
    struct load load = {CALLER, NULL};
    objects_hold(notice_load, &load);
    if (load.lender) /* this thread is in dlopen, so it has the loader's lock and no dlerror to lose */
        dlopen(load.lender, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    errno = error;
    if (next_hook)
        next_hook();
}
