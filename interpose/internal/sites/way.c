#include "way.h"

#include "lock.h"
#include "route.h"
#include "run.h"
#include "self.h"
#include "tools.h"

THREAD_LOCAL struct origin call_origin;
THREAD_LOCAL union to_clock to_clock;

static __attribute__((noinline)) void work_out(struct way *way, enum entry entry, enum function function, uintptr_t buffer, const void *caller) {
    unsigned traits = function_traits[function];
    *way = (struct way){entry, route_detour(entry, function, caller), false, caller, NULL};
    if (way->next)
        return;
    way->next = acquired(next_definitions[entry][function]);
    if (locks_held && is_ending(function)) {
        /* This is a signal handler, and the counters are half changed. */
        run_abandon();
        return;
    }
    way->is_handled = way->next && (traits & ALWAYS || (traits & BEFORE_START ? library_known : relaxed(run_active)));
    if (way->is_handled && traits & (APPLICATIONS_ONLY | TIMED))
        way->caller = application_caller(entry, function, buffer, caller);
    way->is_handled &= way->caller || !(traits & APPLICATIONS_ONLY);
    if (way->is_handled && traits & TIMED)
        way->site = site_learn(entry, function, way->caller, way->next);
}

void way_find(struct way *way, enum function function, uintptr_t buffer) {
    struct site *site = origin_site(function);
    if (likely(site))
        *way = (struct way){call_origin.entry, site->next, true, site->caller, site};
    else
        work_out(way, call_origin.entry, function, buffer, call_origin.caller);
}
