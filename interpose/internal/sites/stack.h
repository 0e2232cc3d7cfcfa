/* Walks the calling thread's stack. It reads nothing outside that stack, whatever the program has done to it. */
#ifndef GOMON_STACK_H
#define GOMON_STACK_H

#include "base.h"

/* Fills in the return addresses from the given one outwards, and returns how many: at
 * least that one. It stops early after an address for which should_continue, unless NULL, is false. */
size_t stack_walk(const void *first, const void **addresses, size_t room, bool (*should_continue)(const void *address));

/* A return address as it lies on the stack may be signed. */
INLINE const void *stack_return_address(uintptr_t stored) {
#ifdef __aarch64__
    stored &= ((uintptr_t)1 << 48) - 1;
#endif
    return (const void *)stored;
}

#endif
