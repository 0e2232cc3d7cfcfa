#include "unseen.h"

#include <unistd.h>

#include "exports.h"
#include "namespaces.h"
#include "passthrough.h"
#include "symbols.h"
#include "warn.h"

static _Atomic object seen;
static pid_t own_pid;

static void take_over(void *context, uint64_t unloads) {
    (void)context, (void)unloads;
    exports_redirect();
    exports_update();
}

void unseen_note_start(void) {
    seen = library_current();
    library_started |= library_known;
    if (library_known)
        objects_hold(take_over, NULL);
}

static bool is_started(object candidate) {
    int (*initialized)(int *) = is_library(candidate) ? symbol_address(candidate, "PMPI_Initialized") : NULL;
    int started = false;
    return initialized && initialized(&started) == 0 && started;
}

static void look(void *context, uint64_t unloads) {
    (void)context, (void)unloads;
    EACH_OBJECT(loaded) {
        if (loaded == seen || !is_started(loaded))
            continue;
        if (passthrough)
            warn(CAUSE_UNSEEN, "this program's dynamic loader is not one that gomon knows, so the calls of %s passed through "
                 "and nothing was counted; gomon needs glibc's", loaded->l_name);
        else
            warn(CAUSE_UNSEEN, "%s was started out of gomon's sight, as by OpenSHMEM or through dlsym (ctypes, Julia), "
                 "so nothing was counted; have the program call MPI by name, from a module that is linked with it", loaded->l_name);
    }
}

static void look_in_namespace(object loaded) {
    if (is_started(loaded))
        warn(CAUSE_UNSEEN, "%s was loaded by dlmopen, out of gomon's sight, so nothing was counted; load it with dlopen", loaded->l_name);
}

static __attribute__((constructor)) void note_process(void) { own_pid = getpid(); }

/* A forked child is silent, since it would only repeat its parent's warning. */
static __attribute__((destructor)) void look_at_exit(void) {
    if (passthrough == PASSTHROUGH_DISABLED || passthrough == PASSTHROUGH_SECOND_COPY || getpid() != own_pid)
        return;
    if (passthrough || library_current())
        objects_hold(look, NULL);
    namespaces_visit(look_in_namespace);
}
