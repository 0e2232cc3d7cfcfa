#include "bindings.h"

#include <string.h>

#include "memo.h"
#include "slots.h"
#include "symbols.h"
#include "thunks.h"
#include "tools.h"
#include "warn.h"

atomic_bool library_started;
struct map routed_pages = MAP_INIT;

/* The objects that have been mended, each with its dynamic section: a later one can have the same address. */
static struct map mended = MAP_INIT;

struct export {
    enum entry entry;
    enum function function;
};

/* The function is NO_FUNCTION if gomon has no wrapper of this name. */
static struct export export_named(const char *name) {
    static struct map functions = MAP_INIT;
    for (enum function function = functions.count + 1; function < FUNCTION_COUNT; function++)
        if (!map_put(&functions, hash_text(function_names[function]), function))
            break;
    enum entry entry = *name == 'P' ? PROFILING : PUBLIC;
    bool is_exported = symbol_entry(object_shim(), name);
    return (struct export){entry, is_exported ? map_get(&functions, hash_text(name + entry)) : NO_FUNCTION};
}

static void *wrapper_named(const char *name) { return (void *)(object_shim()->l_addr + symbol_entry(object_shim(), name)->st_value); }

bool is_offered(const char *name) {
    if (!strstr(name, "MPI"))
        return true;
    struct export export = library_current() ? export_named(name) : (struct export){0};
    enum function function = export.function;
    while (function && !next_definitions[export.entry][function] && function_substitutes[function_substitutes[function]] != function)
        function = function_substitutes[function];
    return next_definitions[export.entry][function] || next_definitions[export.entry][function_substitutes[function]];
}

object library_for(object user) {
    SCOPE scope = scope_of(user);
    for (size_t i = 0; i < scope.count; i++)
        if (is_library(scope.objects[i]))
            return scope.objects[i];
    return NULL;
}

/* The first FUNCTION_COUNT thunks announce a call to a tool ahead of gomon. Each of the
 * others belongs to one slot, whose target is not settled until its first call. */
enum { RESERVED_FOR_STARTS = 128 };
_Static_assert(FUNCTION_COUNT < THUNK_COUNT / 2, "room for both kinds");

static struct thunk {
    struct slot slot;
    void *target; /* the slot's value before, if it is unbound */
} thunks[THUNK_COUNT];
static size_t thunks_taken = FUNCTION_COUNT;

static bool starts_mpi(enum function function) {
    return function == FN_Init || function == FN_Init_thread || function == FN_Session_init || function == FN_T_init_thread;
}

/* Returns the target itself if no thunk is left. */
static void *defer(const struct slot *slot, enum function function, void *target) {
    if (thunks_taken >= THUNK_COUNT - (starts_mpi(function) ? 0 : RESERVED_FOR_STARTS))
        return target ? target : *slot->address;
    thunks[thunks_taken] = (struct thunk){*slot, slot->is_unbound ? *slot->address : target};
    return thunk_address(thunks_taken++);
}

static bool calls_profiling_names(object tool) {
    for (struct slot_cursor cursor = {.holder = tool}; slot_next(&cursor);)
        if (*cursor.slot.name == 'P')
            return true;
    return false;
}

/* Returns what a slot should hold to reach a target that the wrapper does not lead to. */
static void *past_wrapper(const struct slot *slot, struct export export, void *target) {
    object definer = export.entry == PUBLIC && library_current() ? object_at(target) : NULL;
    if (!definer || is_library(definer) || !symbol_entry(definer, slot->name) || library_for(slot->holder) != library_current())
        return target;
    SCOPE global = scope_of(_r_debug.r_map);
    if (definer == _r_debug.r_map || definer != scope_definer(scope_ahead(global), slot->name)) {
        if (calls_profiling_names(definer))
            tools_ahead[export.function] = UNANNOUNCED_TOOL;
        return target;
    }
    if (definer == slot->holder || caller_of(slot->holder) != CALLER_OTHER || !(function_traits[export.function] & APPLICATIONS_ONLY))
        return target;
    thunks[export.function].target = target;
    return thunk_address(export.function);
}

static void *way_to(const struct slot *slot, struct export export, void *target) {
    return target == next_definitions[export.entry][export.function] ? wrapper_named(slot->name) : past_wrapper(slot, export, target);
}

/* In a switch, former is what the wrappers led to before. */
static bool mend_slot(const struct slot *slot, struct scope scope, void *(*former)[FUNCTION_COUNT]) {
    struct export export = export_named(slot->name);
    if (!export.function || thunk_number(*slot->address) < THUNK_COUNT)
        return true;
    void *target = *slot->address;
    bool is_wrapped = target == wrapper_named(slot->name);
    if (is_wrapped && former && former[export.entry][export.function])
        target = former[export.entry][export.function];
    else if (is_wrapped || slot->is_unbound)
        target = scope_find(scope, slot->name);
    /* A weak reference is how a program asks whether there is such a function. */
    if (!target && !slot->is_unbound)
        return !is_wrapped || !slot->is_weak || slot_bind(slot, NULL);
    void *way = target ? way_to(slot, export, target) : NULL;
    /* A library that becomes global before the first call would get it, and one that is started becomes the monitored one. */
    if (way == target && (slot->is_unbound || (starts_mpi(export.function) && (!library_current() || library_for(slot->holder) != library_current()))))
        way = defer(slot, export.function, target);
    return slot_bind(slot, way);
}

static bool mend(object holder, void *(*former)[FUNCTION_COUNT]) {
    struct slot_cursor cursor = {.holder = holder};
    if (holder == object_shim() || !slot_next(&cursor))
        return true;
    if (caller_of(holder) == CALLER_FORTRAN)
        tools_have_fortran = true;
    SCOPE scope = scope_of(holder);
    bool done = scope.count;
    do
        done = done && mend_slot(&cursor.slot, scope, former);
    while (slot_next(&cursor));
    return done && map_put(&mended, (uintptr_t)holder, (uintptr_t)holder->l_ld);
}

static void *resolve_thunk(size_t number, uintptr_t argument, const void *caller);

bool bindings_mend(object holder) {
    thunk_resolver = resolve_thunk;
    return mend(holder, NULL);
}

bool bindings_are_mended(object holder) {
    return map_get(&mended, (uintptr_t)holder) == (uintptr_t)holder->l_ld || !slot_next(&(struct slot_cursor){.holder = holder});
}

static void find_tools_ahead(void) {
    SCOPE global = scope_of(_r_debug.r_map);
    for (enum function function = NO_FUNCTION + 1; function < FUNCTION_COUNT; function++) {
        object first = scope_definer(scope_ahead(global), function_names[function]);
        tools_ahead[function] = !first || is_library(first) ? NO_TOOL_AHEAD : first == _r_debug.r_map ? UNANNOUNCED_TOOL : ANNOUNCED_TOOL;
    }
}

static void forget_callers(void) {
    map_remove_if(&routed_pages, NULL);
    map_remove_if(&callers_by_page, NULL);
    memo_forget_all();
}

void bindings_switch(object library) {
    static void *former[2][FUNCTION_COUNT];
    memcpy(former, (void *)next_definitions, sizeof former);
    library_choose(library);
    find_tools_ahead();
    symbols_offer(object_shim(), is_offered);
    forget_callers();
    /* Not the others: another thread's dlopen may be halfway through them. */
    EACH_OBJECT(holder)
        if (library && map_get(&mended, (uintptr_t)holder))
            mend(holder, former);
}

static bool is_unloaded(uintptr_t holder, uintptr_t dynamic) {
    return !object_is_loaded((object)holder) || (uintptr_t)((object)holder)->l_ld != dynamic;
}

void bindings_forget_unloaded(void) {
    map_remove_if(&mended, is_unloaded);
    forget_callers();
}

struct first_call {
    struct thunk *thunk;
    void *way;
};

static void settle(void *context, uint64_t unloads) {
    (void)unloads;
    struct first_call *call = context;
    struct slot *slot = &call->thunk->slot;
    if (!object_is_loaded(slot->holder)) { /* the program kept the address */
        call->way = call->thunk->target;
        return;
    }
    struct export export = export_named(slot->name);
    object library = starts_mpi(export.function) ? library_for(slot->holder) : NULL;
    if (library && library != library_current() && !library_started)
        bindings_switch(library);
    else if (library && library != library_current() && export.function != FN_T_init_thread)
        warn(CAUSE_UNSEEN, "a second MPI library, %s, is being started; only the first is monitored", library->l_name);
    else if (starts_mpi(export.function) && !library_current())
        library_warn_unknown();
    SCOPE scope = scope_of(slot->holder);
    void *target = slot->is_unbound ? scope_find(scope, slot->name) : call->thunk->target;
    /* With no definition, the loader is left to say so. */
    call->way = target ? way_to(slot, export, target) : call->thunk->target;
    if (*slot->address == thunk_address(call->thunk - thunks))
        slot_bind(slot, call->way);
}

static void *resolve_thunk(size_t number, uintptr_t argument, const void *caller) {
    if (number < FUNCTION_COUNT) {
        tools_announce(number, argument, caller);
        return thunks[number].target;
    }
    struct first_call call = {&thunks[number], NULL};
    objects_hold(settle, &call);
    return call.way;
}
