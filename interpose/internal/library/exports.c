#include "exports.h"

#include <string.h>

#include "settings.h"
#include "symbols.h"
#include "tools.h"

struct export export_named(const char *name) {
    static struct map functions = MAP_INIT;
    for (enum function function = functions.count + 1; function < FUNCTION_COUNT; function++)
        if (!map_put(&functions, hash_text(function_names[function]), function))
            break;
    enum entry entry = *name == 'P' ? PROFILING : PUBLIC;
    bool is_exported = symbol_entry(object_shim(), name);
    return (struct export){entry, is_exported ? map_get(&functions, hash_text(name + entry)) : NO_FUNCTION};
}

void *wrapper_named(const char *name) { return (void *)(object_shim()->l_addr + symbol_entry(object_shim(), name)->st_value); }

bool export_is_idle(struct export export) { return function_traits[export.function] & ONLY_TIMED && settings_decline_time(); }

static void *hide_wrapper(const char *name, void *wrapper) { return strstr(name, "MPI") ? NULL : wrapper; }

static void *show_wrapper(const char *name, void *wrapper) {
    struct export export = export_named(name);
    return next_definitions[export.entry][export.function] && !export_is_idle(export) ? wrapper : hide_wrapper(name, wrapper);
}

/* With a local library, only the functions that a tool wraps stay visible: a tool ahead of gomon finds them by RTLD_NEXT. */
static void *show_wrapper_to_tools(const char *name, void *wrapper) {
    return is_free_of_tools(export_named(name).function) ? hide_wrapper(name, wrapper) : show_wrapper(name, wrapper);
}

void exports_update(void) {
    object library = library_current();
    symbols_edit(object_shim(), !library ? hide_wrapper : scope_is_global(library) ? show_wrapper : show_wrapper_to_tools);
}

void exports_hide(void) { symbols_edit(object_shim(), hide_wrapper); }

/* A function that a tool behind gomon wraps is not redirected, since that tool must find the library's own. */
static void *redirect(const char *name, void *own) {
    enum function function = strncmp(name, "MPI", 3) ? NO_FUNCTION : export_named(name).function;
    return function && own == next_definitions[PUBLIC][function] && !is_relayed[PROFILING][function] ? wrapper_named(name) : own;
}

void exports_redirect(void) {
    if (!scope_is_global(library_current()))
        symbols_edit(library_current(), redirect);
}
