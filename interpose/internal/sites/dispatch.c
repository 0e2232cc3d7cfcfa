#include "dispatch.h"

#include "lock.h"
#include "route.h"
#include "run.h"
#include "self.h"
#include "tools.h"

THREAD_LOCAL struct origin call_origin;
THREAD_LOCAL union to_clock to_clock;

static __attribute__((noinline)) void decide_uncached(struct dispatch *dispatch, enum entry entry, enum function function,
                                                      uintptr_t buffer, const void *caller) {
    unsigned traits = function_traits[function];
    *dispatch = (struct dispatch){entry, route_detour(entry, function, caller), false, caller, NULL};
    if (dispatch->next)
        return;
    dispatch->next = acquired(next_definitions[entry][function]);
    if (locks_held && is_ending(function)) {
        /* A signal handler is finalizing MPI while this thread holds one of gomon's locks, so the counters are half updated. */
        run_abandon();
        return;
    }
    dispatch->is_handled = dispatch->next && (traits & ALWAYS || (traits & BEFORE_START ? library_known : relaxed(run_active)));
    if (dispatch->is_handled && traits & (APPLICATIONS_ONLY | TIMED))
        dispatch->caller = application_caller(entry, function, buffer, caller);
    dispatch->is_handled &= dispatch->caller || !(traits & APPLICATIONS_ONLY);
    if (dispatch->is_handled && traits & TIMED)
        dispatch->site = site_learn(entry, function, dispatch->caller, dispatch->next);
}

void dispatch_decide(struct dispatch *dispatch, enum function function, uintptr_t buffer) {
    struct site *site = origin_site(function);
    if (likely(site))
        *dispatch = (struct dispatch){call_origin.entry, site->next, true, site->caller, site};
    else
        decide_uncached(dispatch, call_origin.entry, function, buffer, call_origin.caller);
}
