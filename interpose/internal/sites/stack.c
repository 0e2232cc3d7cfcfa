#include "stack.h"

#include <pthread.h>

#include "places.h"
#include "shield.h"

/* The most frames, gomon's own and a tool's, that may lie between the walker and the first wanted address. */
enum { MAX_SKIPPED = 16 };

/* Under "ulimit -s unlimited", glibc reports a stack that reaches down to the heap, which then grows into that range. */
#define MAX_STACK ((size_t)1 << 36)

struct bounds {
    uintptr_t low, high;
};

static struct bounds own_stack(void) {
    static THREAD_LOCAL struct bounds bounds;
    if (bounds.high)
        return bounds;
    SHIELDED;
    void *low = NULL;
    size_t size = 1;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
    uintptr_t high = (uintptr_t)low + size;
    return bounds = (struct bounds){high - (size < MAX_STACK ? size : MAX_STACK), high};
}

struct registers {
    const void *address;
    uintptr_t stack_pointer, frame_pointer;
};

static __attribute__((no_sanitize_address)) bool unwind_frame(struct registers *at, uintptr_t top) {
    union unwind_rule rule = rule_of(at->address);
    uintptr_t base = (rule.uses_frame_pointer ? at->frame_pointer : at->stack_pointer) + rule.base_offset;
    int lowest = rule.return_offset < rule.frame_pointer_offset ? rule.return_offset : rule.frame_pointer_offset;
    if (!rule.is_known || base > top || base < at->stack_pointer - lowest || (base | rule.return_offset | rule.frame_pointer_offset) % sizeof base)
        return false;
    if (rule.frame_pointer_offset)
        at->frame_pointer = *(const uintptr_t *)(base + rule.frame_pointer_offset);
    at->address = stack_return_address(*(const uintptr_t *)(base + rule.return_offset));
    at->stack_pointer = base;
    return at->address;
}

__attribute__((noinline, no_sanitize_address)) size_t stack_walk(const void *first, const void **addresses, size_t room,
                                                                 bool (*should_continue)(const void *address)) {
    struct registers at = {__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(), *(const uintptr_t *)__builtin_frame_address(0)};
    struct bounds stack = own_stack();
    size_t count = 1;
    addresses[0] = first;
    if (at.stack_pointer < stack.low) /* a coroutine's stack, whose bounds are unknown */
        return count;
    for (int skipped = 0; at.address != first; skipped++)
        if (skipped == MAX_SKIPPED || !unwind_frame(&at, stack.high))
            return count;
    while (count < room && (!should_continue || should_continue(at.address)) && unwind_frame(&at, stack.high))
        addresses[count++] = at.address;
    return count;
}
