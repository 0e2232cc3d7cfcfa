/* Notices each object that is loaded, before its constructors run, and rebinds it. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "exports.h"
#include "passthrough.h"
#include "policy.h"
#include "rebind.h"
#include "symbols.h"

#define LOAD_HOOK "__gmon_start__"

/* The __gmon_start__ that the objects would have called without gomon. */
static void (*next_hook)(void);

static void *hide_all(const char *name, void *address) { return (void)name, (void)address, NULL; }
static void *hide_hook(const char *name, void *address) { return strcmp(name, LOAD_HOOK) ? address : NULL; }

static bool is_gomon(object candidate) {
    return candidate != object_program() && symbol_entry(candidate, LOAD_HOOK) && symbol_entry(candidate, "PMPI_Init");
}

/* An administrator and a user may each preload a copy of gomon. Returns the first, and hides the symbols of the others. */
static object hide_later_copies(void) {
    object first = NULL;
    EACH_OBJECT(loaded) {
        if (is_gomon(loaded) && first)
            symbols_edit(loaded, hide_all);
        else if (is_gomon(loaded))
            first = loaded;
    }
    return first;
}

/* A program built for gprof defines the hook too, and its definition would win. Hides it, and keeps it as next_hook. */
static void take_hook(void) {
    EACH_OBJECT(loaded) {
        void *hook = loaded == object_shim() ? NULL : symbol_address(loaded, LOAD_HOOK);
        if (hook && !next_hook)
            next_hook = hook;
        if (hook)
            symbols_edit(loaded, hide_hook);
    }
}

static const char *first_unpinned_definer(object user) {
    const char *to_pin = NULL;
    for (struct slot_cursor cursor = {.holder = user}; !to_pin && slot_next(&cursor);)
        to_pin = rebind_unpinned_definer(&cursor.slot);
    return to_pin;
}

/* An object that does not need libc can be initialized before it, while environ is null. The next load then decides again. */
static void decide_passthrough(void) {
    static bool is_decided;
    if (is_decided)
        return;
    is_decided = environ;
    if (hide_later_copies() != object_shim())
        passthrough = PASSTHROUGH_SECOND_COPY;
    else if (user_opts_out())
        passthrough_begin(PASSTHROUGH_DISABLED);
    else if (!scopes_are_readable())
        passthrough_begin(PASSTHROUGH_UNKNOWN_LOADER);
    if (passthrough && !next_hook)
        next_hook = symbol_after(object_shim(), LOAD_HOOK);
}

struct load {
    const void *inside;
    const char *to_pin;
};

static void notice_load(void *context, uint64_t unloads) {
    struct load *load = context;
    decide_passthrough();
    object loaded = passthrough ? NULL : object_at(load->inside);
    if (!loaded)
        return;
    static bool has_begun;
    bool is_start = !has_begun && scope_is_global(object_shim());
    has_begun = true;
    if (is_start) {
        objects_note_start();
        take_hook();
    }
    rebind_notice_unloads(unloads);

    object library = library_current();
    EACH_OBJECT(holder)
        if (is_start || holder == loaded)
            rebind_adopt_library(holder);
    if (is_start)
        exports_update();

    /* Inside a dlopen no other dlopen is under way, so all objects are relocated and those that lack the hook can be rebound too. */
    bool is_opened = !scope_is_global(loaded);
    bool rebinds_all = is_start || library != library_current() || (library && is_opened);
    EACH_OBJECT(holder)
        if (holder == loaded || (rebinds_all && !rebind_is_done(holder)))
            rebind_object(holder);
    load->to_pin = is_opened && library_current() ? first_unpinned_definer(loaded) : NULL;
}

/* Every object's _init calls this function if any object defines it. It is meant for gprof. */
EXPORT __attribute__((no_sanitize_address)) void __gmon_start__(void) {
#ifdef __SANITIZE_ADDRESS__
    /* The hook runs before the constructor that would start the sanitizer. */
    extern void __asan_init(void);
    __asan_init();
#endif
    int error = errno;
    struct load load = {CALLER, NULL};
    objects_hold(notice_load, &load);
    rebind_pin(load.to_pin); /* safe: inside dlopen, this thread has the loader's lock and no dlerror to lose */
    errno = error;
    if (next_hook)
        next_hook();
}
