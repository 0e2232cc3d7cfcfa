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

/* Maps each rebound object to its dynamic section, which tells it from a later object at the same address. */
static struct map rebound = MAP_INIT;

/* Whether the application may have copied a wrapper's address. If so, the monitored library must not change. */
static bool wrapper_address_escaped;

/* By function, the definition in a tool ahead of gomon. Thunk N announces a call of function N (tools.h) and jumps there. */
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

/* For a target that the wrapper does not forward to. Returns the target itself, or an announcing thunk
 * if the target is in a preloaded tool ahead of gomon and the slot is the application's. */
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

/* Returns what a slot should hold, given the target that the loader would choose for it. */
static void *binding_for(const struct slot *slot, struct export export, void *target) {
    void *wrapper = wrapper_named(slot->name);
    void *next = next_definitions[export.entry][export.function];
    if (export_is_idle(export))
        return target == wrapper ? next : target;
    return target == wrapper || target == next ? wrapper : binding_without_wrapper(slot, export, target);
}

/* Whether to bind the slot at its first call. A lazy slot's target changes if a library becomes global before then.
 * And a call of another library's MPI_Init must be seen, since that library may become the monitored one. */
static bool must_defer(const struct slot *slot, enum function function, void *target, void *binding) {
    if (slot->is_unbound)
        return binding == target || !scope_is_global(object_at(target));
    return binding == target && starts_mpi(function) && library_current() && library_for(slot->holder) != library_current();
}

/* Whether lazy binding will pick the right address unaided: with a global library, gomon's exports stay as they are. */
static bool is_left_to_loader(const struct slot *slot, struct scope scope, void *binding) {
    return slot->is_unbound && scope_is_global(library_current()) && library_for(slot->holder) == library_current() &&
           binding == scope_lookup(scope, slot->name);
}

/* former is NULL, or during switch_library the previous next_definitions. Returns false if the slot cannot be written. */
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

/* Changes the monitored library, possibly to none, and rebinds the objects again. */
static void switch_library(object library) {
    static void *former[2][FUNCTION_COUNT];
    memcpy(former, (void *)next_definitions, sizeof former);
    library_choose(library);
    find_tools_ahead();
    wrapper_address_escaped = false;
    forget_callers();
    /* Only objects that were rebound before: another thread's dlopen may still be relocating the others. */
    EACH_OBJECT(holder)
        if (library && map_get(&rebound, (uintptr_t)holder))
            rebind(holder, former);
    exports_update(); /* last, or the loader could meanwhile bind a stub's caller to a wrapper */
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

/* For a call that initializes a library without going through a wrapper: monitors that library if a switch is still safe. */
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

void rebind_pin(const char *name) {
    int error = errno;
    if (name)
        dlopen(name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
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
    if (object_at(slot->address) != slot->holder) /* the object is unloaded, but the program kept the thunk's address */
        return;
    struct export export = export_named(slot->name);
    if (starts_mpi(export.function))
        switch_to_starting(library_for(slot->holder), export.function);
    SCOPE scope = scope_of(slot->holder);
    void *target = slot->is_unbound ? scope_find(scope, slot->name) : deferral.target;
    if (target) /* otherwise the call goes to the PLT, and the loader reports the undefined symbol */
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
    rebind_pin(call.to_pin); /* dlopen takes the loader's lock, as lazy binding would have done here */
    return call.binding;
}
