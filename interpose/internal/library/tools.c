#include "tools.h"

#include "flags.h"
#include "handlers_gen.h"
#include "self.h"
#include "warn.h"

_Atomic char tools_ahead[FUNCTION_COUNT];
atomic_bool tools_have_fortran;
THREAD_LOCAL struct announcement announced;

atomic_bool world_is_replaced;

static void report_uncounted(enum function function, const char *reason) {
    run_set_flag(FLAG_LOSSY);
    warn(CAUSE_OTHER_TOOL, "a call of %s is not counted, and the profile says so: %s", function_names[function], reason);
}

void tools_drop_unclaimed(void) {
    if (function_traits[announced.function] & COUNTS_TRAFFIC && run_active && !tools_have_fortran)
        report_uncounted(announced.function, "a tool ahead of gomon did not pass it on as it was; put gomon first in LD_PRELOAD");
    announced.function = NO_FUNCTION;
}

void tools_announce(enum function function, uintptr_t argument, const void *caller) {
    if (current_function != NO_FUNCTION && announced.function)
        return; /* this call is from a tool behind gomon, and the announced call is still to be claimed */
    tools_drop_unclaimed();
    announced = (struct announcement){run_active ? function : NO_FUNCTION, function_traits[function] & HAS_BUFFER ? argument : 0, caller};
}

const void *tools_find_caller(enum entry entry, enum function function, uintptr_t buffer, const void *caller) {
    if (announced.function == function && announced.buffer == buffer) {
        announced.function = NO_FUNCTION;
        return announced.caller;
    }
    enum caller who = caller_at(caller);
    if (who >= CALLER_LIBRARY && (entry == PROFILING || function_traits[function] & ALSO_INTERNAL))
        return NULL;
    if (current_function == function)
        return NULL;
    if (who == CALLER_FORTRAN || !tools_ahead[function])
        return who == CALLER_FORTRAN || entry == PUBLIC ? caller : NULL;
    return tools_ahead[function] == UNANNOUNCED_TOOL || tools_have_fortran ? caller : NULL;
}

bool relay_finish(struct relay relay) {
    enum function unclaimed = announced.function;
    announced = relay.outer;
    if (unclaimed && world_is_replaced)
        report_uncounted(unclaimed, "a tool behind gomon replaces MPI_COMM_WORLD out of its sight; put that tool first in LD_PRELOAD");
    return unclaimed && !world_is_replaced;
}

static void compare(enum function function, int (*ask)(handle, int *), handle comm, const int *answer) {
    int truth = 0;
    if (is_relayed[PUBLIC][function] && (comm & mpi.mask) == mpi.abi.comm_world.value && ask(comm, &truth) == 0 && truth != *answer)
        world_is_replaced = true;
}

void after_rank_told(handle comm, void *result) { compare(FN_Comm_rank, mpi.Comm_rank, comm, result); }
void after_size_told(handle comm, void *result) { compare(FN_Comm_size, mpi.Comm_size, comm, result); }
