/* Reads from an object's .eh_frame how to get from a frame to its caller's. Call inside objects_hold. */
#ifndef GOMON_UNWIND_RULE_H
#define GOMON_UNWIND_RULE_H

#include "objects.h"

/* A frame's base is DWARF's CFA: the stack pointer of its caller. */
union unwind_rule {
    struct {
        int32_t base_offset;                /* from the stack pointer, or the frame pointer */
        signed return_offset : 15;          /* from the base */
        signed frame_pointer_offset : 15;   /* likewise; 0 if the function leaves it alone */
        unsigned uses_frame_pointer : 1, is_known : 1;
    };
    uint64_t word;
};

/* The rule of the function that a return address lies in. It is unknown for the outermost frame, and if it does not fit the union. */
union unwind_rule unwind_rule_at(const void *return_address);

#endif
