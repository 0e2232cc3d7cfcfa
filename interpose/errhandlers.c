/* After a program's error handler has run, the failed call may return MPI_SUCCESS: on MPICH 5 it always does, and elsewhere
 * if the handler clears the code. gomon would then use the call's bad arguments. So the library is given a trampoline,
 * which calls the handler and sets errhandler_has_run. */
#include "frame.h"
#include "handlers_gen.h"
#include "timer.h"

/* No kind of handler gets more than four words. */
typedef void errhandler_fn(uintptr_t, uintptr_t, ...);

/* A handler gets no context argument, so each of the program's handler functions needs a trampoline of its own.
 * Once the trampolines run out, further handlers are registered directly. */
#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define EACH_TRAMPOLINE(X) EIGHT(X, 00) EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03)
enum { TRAMPOLINES = 32 };

static void *_Atomic functions[TRAMPOLINES];

/* On the fast path, a call that is not clocked reads errhandler_has_run only if timer_needs_reading; timer_interrupt sees to that. */
static void note_run(void) {
    errhandler_has_run = true;
    timer_interrupt();
}

#define DEFINE(n)                                                                                   \
    static void trampoline_##n(uintptr_t object, uintptr_t code, uintptr_t third, uintptr_t fourth) { \
        ((errhandler_fn *)functions[n])(object, code, third, fourth);                               \
        note_run();                                                                                 \
    }
EACH_TRAMPOLINE(DEFINE)

static void *trampoline_for(void *function) {
#define ADDRESS(n) trampoline_##n,
    static void *const trampolines[TRAMPOLINES] = {EACH_TRAMPOLINE(ADDRESS)};
    /* With another tool the call arrives twice, so the function may be a trampoline already. */
    for (size_t i = 0; function && i < TRAMPOLINES && function != trampolines[i]; i++) {
        void *known = NULL;
        if (atomic_compare_exchange_strong(&functions[i], &known, function) || known == function)
            return trampolines[i];
    }
    return function;
}

int around_Comm_create_errhandler(Comm_create_errhandler_fn *next, void *function, void *result) {
    return next(trampoline_for(function), result);
}

int around_MPIX_Comm_create_errhandler_x(MPIX_Comm_create_errhandler_x_fn *next, void *function, void *freed, void *object, void *result) {
    return next(trampoline_for(function), freed, object, result);
}
