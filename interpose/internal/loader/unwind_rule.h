/* Reads from an object's .eh_frame how to get from a frame to its caller's. It needs the objects held. */
#ifndef GOMON_UNWIND_RULE_H
#define GOMON_UNWIND_RULE_H

#include "objects.h"

/* A frame's base is the stack pointer of its caller. */
union unwind_rule {
    struct {
        int32_t base_offset;                /* from the stack pointer, or the frame pointer */
        signed return_offset : 15;          /* from the base */
        signed frame_pointer_offset : 15;   /* likewise; 0 if the function leaves it alone */
        unsigned uses_frame_pointer : 1, is_known : 1;
    };
    uint64_t word;
};

/* For the frame that a return address leads into. It is unknown at the end of the stack, and wherever it takes more than this to say. */
union unwind_rule unwind_rule_at(const void *return_address);

#endif
