#include "exports.h"

#include <string.h>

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

/* Whether the library has the function, or one that can serve for it. */
static bool can_serve(struct export export) {
    enum function function = export.function;
    while (function && !next_definitions[export.entry][function] && function_substitutes[function_substitutes[function]] != function)
        function = function_substitutes[function];
    return next_definitions[export.entry][function] || next_definitions[export.entry][function_substitutes[function]];
}

static void *offer_none(const char *name, void *wrapper) { return strstr(name, "MPI") ? NULL : wrapper; }

static void *offer_all(const char *name, void *wrapper) { return can_serve(export_named(name)) ? wrapper : offer_none(name, wrapper); }

/* A tool ahead of gomon looks for the next definition. */
static void *offer_to_tools(const char *name, void *wrapper) {
    return is_free_of_tools(export_named(name).function) ? offer_none(name, wrapper) : offer_all(name, wrapper);
}

/* Whether a stub or a second library is loaded. */
static bool has_other_mpi(void) {
    EACH_OBJECT(loaded)
        if (loaded != library_current() && loaded != object_shim() && symbol_address(loaded, "MPI_Init") &&
            (!scope_is_global(loaded) || is_library(loaded)))
            return true;
    return false;
}

/* Nothing tells gomon when a library becomes global. So one that is alone is taken to be that, until it is started. */
void exports_offer(void) {
    object library = library_current();
    bool is_global = library && (library_for(_r_debug.r_map) == library || (!library_started && !has_other_mpi()));
    symbols_edit(object_shim(), is_global ? offer_all : library ? offer_to_tools : offer_none);
}

/* A tool behind gomon has to find the library itself. */
static void *redirect(const char *name, void *own) {
    enum function function = strncmp(name, "MPI", 3) ? NO_FUNCTION : export_named(name).function;
    return function && own == next_definitions[PUBLIC][function] && !is_relayed[PROFILING][function] ? wrapper_named(name) : own;
}

void exports_redirect(void) { symbols_edit(library_current(), redirect); }
