/* What a thread notes while it is inside a wrapped call. Every wrapper makes its call
 * between frame_enter and frame_leave. */
#ifndef GOMON_FRAME_H
#define GOMON_FRAME_H

#include "base.h"
#include "functions_gen.h"

/* The wrapped function that this thread is in, or NO_FUNCTION. */
extern HIDDEN THREAD_LOCAL enum function current_function;

struct frame {
    bool noted;
    enum function outer;
};

INLINE bool is_send(enum function function) { return function != NO_FUNCTION && function < FN_Psend_init; }

INLINE struct frame frame_enter(enum function function) {
    struct frame frame = {true, current_function};
    current_function = function;
    return frame;
}

/* For a repeat from the memo. Only the PML hook can then ask, and only about a send. */
INLINE struct frame frame_enter_again(enum function function) {
    if (is_send(function))
        current_function = function;
    return (struct frame){is_send(function), NO_FUNCTION};
}

INLINE void frame_leave(struct frame frame) {
    if (frame.noted)
        current_function = frame.outer;
}

#endif
