#include "flags.h"

#include "arena.h"
#include "warn.h"

_Atomic uint32_t run_flags;

void run_observe_internal(void) {
    arena_lock();
    arena_header()->observed |= OBSERVED_INTERNAL;
    arena_unlock();
}

void run_set_flag(uint32_t flag) {
    if (atomic_fetch_or(&run_flags, flag) & flag)
        return;
    arena_lock();
    arena_header()->flags |= flag;
    arena_unlock();
}

void run_lose_counts(void) {
    run_set_flag(FLAG_LOSSY);
    warn(CAUSE_NO_MEMORY, "out of memory; some traffic goes uncounted, and the profile says so");
}
