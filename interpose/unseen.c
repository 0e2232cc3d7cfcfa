#include "unseen.h"

#include <unistd.h>

#include "exports.h"
#include "symbols.h"
#include "warn.h"

static _Atomic object seen;
static pid_t own_pid;

static void take_over(void *context, uint64_t unloads) {
    (void)context, (void)unloads;
    exports_redirect();
    exports_offer();
}

void unseen_note_start(void) {
    seen = library_current();
    library_started |= library_known;
    if (library_known)
        objects_hold(take_over, NULL);
}

static void look(void *context, uint64_t unloads) {
    (void)context, (void)unloads;
    EACH_OBJECT(loaded) {
        int (*initialized)(int *) = loaded != seen && is_library(loaded) ? symbol_address(loaded, "PMPI_Initialized") : NULL;
        int started = false;
        if (initialized && initialized(&started) == 0 && started)
            warn(CAUSE_UNSEEN, "%s was started out of gomon's sight, as by OpenSHMEM or through a library handle (ctypes, Julia), "
                 "so nothing was counted; have the program call MPI by name, from a module that is linked with it", loaded->l_name);
    }
}

static __attribute__((constructor)) void note_process(void) { own_pid = getpid(); }

/* A forked child would only repeat its parent. */
static __attribute__((destructor)) void look_at_exit(void) {
    if (library_current() && getpid() == own_pid)
        objects_hold(look, NULL);
}
