/* Walks the calling thread's stack. It reads nothing outside that stack, whatever the program has done to it. */
#ifndef GOMON_STACK_H
#define GOMON_STACK_H

#include "base.h"

/* Fills in the return addresses from first outwards, and returns their number, which is at least 1.
 * If should_continue is not NULL, the walk ends with the first address for which it is false. */
size_t stack_walk(const void *first, const void **addresses, size_t room, bool (*should_continue)(const void *address));

/* Strips arm64's pointer authentication code from a return address that was read from the stack. */
INLINE const void *stack_return_address(uintptr_t stored) {
#ifdef __aarch64__
    stored &= ((uintptr_t)1 << 48) - 1;
#endif
    return (const void *)stored;
}

#endif
