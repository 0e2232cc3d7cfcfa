/* A thread's state while it is inside a wrapped call. A wrapper makes its call between frame_enter and frame_leave. */
#ifndef GOMON_FRAME_H
#define GOMON_FRAME_H

#include "base.h"
#include "functions_gen.h"

/* The wrapped function that this thread is in, or NO_FUNCTION. */
extern HIDDEN THREAD_LOCAL enum function current_function;

/* Set during a send until the hook in Open MPI's point-to-point layer (pml.h) has seen the application's message. */
extern HIDDEN THREAD_LOCAL bool send_is_pending;

/* Set if an error handler of the program's has run since the last call was entered. */
extern HIDDEN THREAD_LOCAL bool errhandler_has_run;

/* Whether the call that has just returned has failed. An error handler can hide that from the code: see errhandlers.c. */
INLINE bool has_failed(int error) { return unlikely(error | errhandler_has_run); }

struct frame {
    enum function outer;
    bool was_sending;
};

INLINE bool is_send(enum function function) { return function != NO_FUNCTION && function < FN_Psend_init; }

INLINE struct frame frame_enter(enum function function) {
    struct frame frame = {current_function, send_is_pending};
    current_function = function;
    errhandler_has_run = false;
    send_is_pending = is_send(function);
    return frame;
}

INLINE void frame_leave(struct frame frame) {
    current_function = frame.outer;
    send_is_pending = frame.was_sending;
}

/* A cheaper frame_enter for a wrapper's fast path. Only the PML hook reads the state there, and only send_is_pending.
 * The hook clears that when it sees the message, so only a failed call must clean up, with frame_fail. */
INLINE void frame_enter_again(enum function function) {
    if (is_send(function))
        send_is_pending = true;
}

/* Returns its argument, so that a wrapper can end in a tail call. */
COLD int frame_fail(int error);

/* Keep a value on the stack across the MPI call. That costs a store, and a load only if the value is used.
 * The compiler would instead save and restore a register for it, even where only a rare path uses it. */
#define SPILL(name) __typeof__(name) volatile name##_spilled = name
#define RELOAD(name) (name = name##_spilled)

#endif
