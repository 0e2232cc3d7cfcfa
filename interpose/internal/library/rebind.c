#include "rebind.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "deferrals.h"
#include "exports.h"
#include "memo.h"
#include "symbols.h"
#include "thunks.h"
#include "tools.h"
#include "warn.h"

struct map routed_pages = MAP_INIT;
_Atomic uint64_t objects_epoch;

/* The objects that have been mended, each with its dynamic section: a later one can have the same address. */
static struct map rebound = MAP_INIT;

/* Whether the application can have copied a wrapper's address. The wrappers must then stay with their library. */
static bool wrapper_address_escaped;

/* Thunk number N announces a call of function N, and goes on to this. */
static void *tool_functions[FUNCTION_COUNT];

static bool starts_mpi(enum function function) {
    return function == FN_Init || function == FN_Init_thread || function == FN_Session_init || function == FN_T_init_thread;
}

static bool calls_profiling_names(object tool) {
    for (struct slot_cursor cursor = {.holder = tool}; slot_next(&cursor);)
        if (*cursor.slot.name == 'P')
            return true;
    return false;
}

/* Returns what a slot should hold to reach a target that the wrapper does not lead to. */
static void *binding_without_wrapper(const struct slot *slot, struct export export, void *target) {
    object definer = export.entry == PUBLIC && library_current() ? object_at(target) : NULL;
    if (definer && definer == library_current() && function_traits[export.function] & COUNTS_TRAFFIC && caller_of(slot->holder) == CALLER_OTHER)
        warn(CAUSE_OTHER_TOOL, "%s goes around a tool behind gomon, as under RTLD_DEEPBIND, so its calls of that tool's functions "
             "are not counted; put that tool first in LD_PRELOAD", slot->holder->l_name);
    if (!definer || is_library(definer) || !symbol_entry(definer, slot->name) || library_for(slot->holder) != library_current())
        return target;
    SCOPE global = scope_of(object_program());
    if (definer == object_program() || definer != scope_definer(scope_ahead(global), slot->name)) {
        if (calls_profiling_names(definer))
            tools_ahead[export.function] = UNANNOUNCED_TOOL;
        return target;
    }
    if (definer == slot->holder || caller_of(slot->holder) != CALLER_OTHER || !(function_traits[export.function] & APPLICATIONS_ONLY))
        return target;
    tool_functions[export.function] = target;
    return thunk_address(export.function);
}

static void *binding_for(const struct slot *slot, struct export export, void *target) {
    void *wrapper = wrapper_named(slot->name);
    if (export_is_idle(export))
        return target == wrapper ? next_definitions[export.entry][export.function] : target;
    return target == wrapper || target == next_definitions[export.entry][export.function] ? wrapper : binding_without_wrapper(slot, export, target);
}

/* A library that becomes global before a slot is bound gets its calls, and one that is started becomes the monitored one. */
static bool must_defer(const struct slot *slot, enum function function, void *target, void *binding) {
    if (slot->is_unbound)
        return binding == target || !scope_is_global(object_at(target));
    return binding == target && starts_mpi(function) && library_current() && library_for(slot->holder) != library_current();
}

/* What gomon offers for a global library lasts, so the loader's answer will be the same at the first call. */
static bool is_left_to_loader(const struct slot *slot, struct scope scope, void *binding) {
    return slot->is_unbound && scope_is_global(library_current()) && library_for(slot->holder) == library_current() &&
           binding == scope_lookup(scope, slot->name);
}

/* In a switch, former is what the wrappers led to before. */
static bool rebind_slot(const struct slot *slot, struct scope scope, void *(*former)[FUNCTION_COUNT]) {
    struct export export = export_named(slot->name);
    if (!export.function || thunk_number(*slot->address) < THUNK_COUNT)
        return true;
    void *target = *slot->address;
    bool is_wrapped = target == wrapper_named(slot->name);
    if (!is_wrapped && !library_current())
        return true;
    if (is_wrapped && former && former[export.entry][export.function])
        target = former[export.entry][export.function];
    else if (is_wrapped || slot->is_unbound)
        target = scope_find(scope, slot->name);
    /* A weak reference is how a program asks whether there is such a function. */
    if (!target && !slot->is_unbound)
        return !is_wrapped || !slot->is_weak || slot_bind(slot, NULL);
    void *binding = target ? binding_for(slot, export, target) : NULL;
    if (is_left_to_loader(slot, scope, binding))
        return true;
    if (must_defer(slot, export.function, target, binding)) {
        void *thunk = deferral_add((struct deferral){*slot, slot->is_unbound ? *slot->address : target}, starts_mpi(export.function));
        binding = thunk ? thunk : binding;
    }
    wrapper_address_escaped |= !slot->is_for_calls && binding == wrapper_named(slot->name) && caller_of(slot->holder) == CALLER_OTHER;
    return !binding || slot_bind(slot, binding);
}

static void *resolve_thunk(size_t number, uintptr_t argument, const void *caller);

static bool rebind(object holder, void *(*former)[FUNCTION_COUNT]) {
    thunk_resolver = resolve_thunk;
    struct slot_cursor cursor = {.holder = holder};
    if (holder == object_shim() || !slot_next(&cursor))
        return !library_current() || map_put(&rebound, (uintptr_t)holder, (uintptr_t)holder->l_ld); /* a process without MPI allocates nothing */
    if (caller_of(holder) == CALLER_FORTRAN)
        tools_have_fortran = true;
    SCOPE scope = scope_of(holder);
    bool done = scope.count;
    do
        done = done && rebind_slot(&cursor.slot, scope, former);
    while (slot_next(&cursor));
    return done && map_put(&rebound, (uintptr_t)holder, (uintptr_t)holder->l_ld);
}

bool rebind_object(object holder) { return rebind(holder, NULL); }

bool rebind_is_done(object holder) {
    return map_get(&rebound, (uintptr_t)holder) == (uintptr_t)holder->l_ld;
}

static void find_tools_ahead(void) {
    SCOPE global = scope_of(object_program());
    for (enum function function = NO_FUNCTION + 1; function < FUNCTION_COUNT; function++) {
        object first = scope_definer(scope_ahead(global), function_names[function]);
        tools_ahead[function] = !first || is_library(first) ? NO_TOOL_AHEAD : first == object_program() ? UNANNOUNCED_TOOL : ANNOUNCED_TOOL;
    }
}

static void forget_callers(void) {
    map_remove_if(&routed_pages, NULL);
    map_remove_if(&callers_by_page, NULL);
    objects_epoch++;
    site_forget_all();
}

/* Makes the wrappers lead to another library, or to none, and mends the objects again. */
static void switch_library(object library) {
    static void *former[2][FUNCTION_COUNT];
    memcpy(former, (void *)next_definitions, sizeof former);
    library_choose(library);
    find_tools_ahead();
    wrapper_address_escaped = false;
    forget_callers();
    /* Not the others: another thread's dlopen may be halfway through them. */
    EACH_OBJECT(holder)
        if (library && map_get(&rebound, (uintptr_t)holder))
            rebind(holder, former);
    exports_update(); /* only now, or a stub's user could be bound to a wrapper meanwhile */
}

static bool uses_mpi(object holder) { return slot_next(&(struct slot_cursor){.holder = holder}) || is_library(holder); }

void rebind_adopt_library(object holder) {
    object library = !library_current() && uses_mpi(holder) ? library_for(holder) : NULL;
    if (library)
        switch_library(library);
}

static bool is_unloaded(uintptr_t holder, uintptr_t dynamic) {
    return !object_is_loaded((object)holder) || (uintptr_t)((object)holder)->l_ld != dynamic;
}

void rebind_notice_unloads(uint64_t unloads) {
    static uint64_t known;
    if (unloads == known)
        return;
    known = unloads;
    map_remove_if(&rebound, is_unloaded);
    forget_callers();
    if (library_is_gone())
        switch_library(NULL);
}

/* For a call that starts a library, past the wrappers. */
static void switch_to_starting(object library, enum function function) {
    if (!library || library == library_current())
        return;
    if (!library_started && !wrapper_address_escaped)
        switch_library(library);
    else if (function != FN_T_init_thread)
        warn(CAUSE_UNSEEN, "a second MPI library, %s, is being started; only the first is monitored", library->l_name);
}

const char *rebind_unpinned_definer(const struct slot *slot) {
    SCOPE scope = scope_of(slot->holder);
    object definer = scope_definer(scope, slot->name);
    return definer && !scope_keeps(slot->holder, definer) ? definer->l_name : NULL;
}

void rebind_pin(const char *to_pin) {
    int error = errno;
    if (to_pin)
        dlopen(to_pin, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    errno = error;
}

struct first_call {
    size_t thunk;
    void *binding;
    const char *to_pin;
};

static void bind_deferred(void *context, uint64_t unloads) {
    struct first_call *call = context;
    rebind_notice_unloads(unloads);
    struct deferral deferral = *deferral_of(call->thunk);
    const struct slot *slot = &deferral.slot;
    call->binding = deferral.target;
    if (object_at(slot->address) != slot->holder) /* the program kept the address */
        return;
    struct export export = export_named(slot->name);
    if (starts_mpi(export.function))
        switch_to_starting(library_for(slot->holder), export.function);
    SCOPE scope = scope_of(slot->holder);
    void *target = slot->is_unbound ? scope_find(scope, slot->name) : deferral.target;
    if (target) /* or else the loader is left to say that there is none */
        call->binding = binding_for(slot, export, target);
    call->to_pin = slot->is_unbound ? rebind_unpinned_definer(slot) : NULL;
    if (*slot->address == thunk_address(call->thunk))
        slot_bind(slot, call->binding);
}

static void *resolve_thunk(size_t number, uintptr_t argument, const void *caller) {
    if (number < FUNCTION_COUNT) {
        tools_announce(number, argument, caller);
        return tool_functions[number];
    }
    struct first_call call = {.thunk = number};
    objects_hold(bind_deferred, &call);
    rebind_pin(call.to_pin); /* the loader, too, takes its lock for such a binding */
    return call.binding;
}
