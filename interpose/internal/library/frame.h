/* What a thread notes while it is inside a wrapped call. Every wrapper makes its call
 * between frame_enter and frame_leave. */
#ifndef GOMON_FRAME_H
#define GOMON_FRAME_H

#include "base.h"
#include "functions_gen.h"

/* The wrapped function that this thread is in, or NO_FUNCTION. */
extern HIDDEN THREAD_LOCAL enum function current_function;

/* Set in a send until the PML hook has seen its message. */
extern HIDDEN THREAD_LOCAL bool send_is_pending;

/* Set if an error handler of the program's has run since the last call was entered. */
extern HIDDEN THREAD_LOCAL bool errhandler_has_run;

/* Whether the call that has just returned has failed, which its code may not tell: see errhandlers.c. */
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

/* For a repeat from the memo. Only the PML hook can then ask, and only about a send. It will
 * see the message unless the call fails, so only then is there a frame to leave. */
INLINE void frame_enter_again(enum function function) {
    if (is_send(function))
        send_is_pending = true;
}

/* Returns the error. */
COLD int frame_fail(int error);

/* For a value that is needed after the call. On the stack it costs a store, and a load if it is used;
 * the compiler would save and restore a register for it, even where only a rare path uses it. */
#define SPILL(name) __typeof__(name) volatile name##_spilled = name
#define RELOAD(name) (name = name##_spilled)

#endif
