/* Hears of each object that is loaded, before its constructors run, and has its bindings mended. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "aside.h"
#include "bindings.h"
#include "exports.h"
#include "policy.h"
#include "symbols.h"

#define LOAD_HOOK "__gmon_start__"

/* What the objects would have called without gomon. */
static void (*next_hook)(void);

static void *hide_all(const char *name, void *address) { return (void)name, (void)address, NULL; }
static void *hide_hook(const char *name, void *address) { return strcmp(name, LOAD_HOOK) ? address : NULL; }

static bool is_gomon(object candidate) {
    return candidate != object_program() && symbol_entry(candidate, LOAD_HOOK) && symbol_entry(candidate, "PMPI_Init");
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

static const char *lender_to(object user) {
    const char *lender = NULL;
    for (struct slot_cursor cursor = {.holder = user}; !lender && slot_next(&cursor);)
        lender = bindings_lender(&cursor.slot);
    return lender;
}

/* An object that does not need the C library can be started before it, when there is no environment yet. */
static void consider_stepping_aside(void) {
    static bool is_decided;
    if (is_decided)
        return;
    is_decided = environ;
    if (retire_copies() != object_shim())
        aside = ASIDE_SECOND_COPY;
    else if (user_opts_out())
        aside_step(ASIDE_DISABLED);
    else if (!scopes_are_readable())
        aside_step(ASIDE_UNKNOWN_LOADER);
    if (aside && !next_hook)
        next_hook = symbol_after(object_shim(), LOAD_HOOK);
}

struct load {
    const void *inside;
    const char *lender;
};

static void notice_load(void *context, uint64_t unloads) {
    struct load *load = context;
    consider_stepping_aside();
    object loaded = aside ? NULL : object_at(load->inside);
    if (!loaded)
        return;
    static bool has_begun;
    bool is_start = !has_begun && scope_is_global(object_shim());
    has_begun = true;
    if (is_start) {
        objects_note_start();
        take_hook();
    }
    bindings_notice_unloads(unloads);

    object library = library_current();
    EACH_OBJECT(holder)
        if (is_start || holder == loaded)
            bindings_admit(holder);
    if (is_start)
        exports_offer();

    /* Within a dlopen no other can be under way, so every object is relocated. Some may not call the hook. */
    bool is_opened = !scope_is_global(loaded);
    bool mends_all = is_start || library != library_current() || (library && is_opened);
    EACH_OBJECT(holder)
        if (holder == loaded || (mends_all && !bindings_are_mended(holder)))
            bindings_mend(holder);
    load->lender = is_opened && library_current() ? lender_to(loaded) : NULL;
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
    bindings_keep(load.lender); /* this thread is in dlopen, so it has the loader's lock and no dlerror to lose */
    errno = error;
    if (next_hook)
        next_hook();
}
