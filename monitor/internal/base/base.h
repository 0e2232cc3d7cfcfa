/* Small things that all of the shim's C code uses. */
#ifndef GOMON_BASE_H
#define GOMON_BASE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define INLINE static inline __attribute__((always_inline))
#define COLD __attribute__((cold))
#define LENGTH(array) (sizeof(array) / sizeof(array)[0])

#define SECOND INT64_C(1000000000)

#define EXPORT __attribute__((visibility("default")))

/* These let the hot path reach a variable in one instruction. */
#define HIDDEN __attribute__((visibility("hidden")))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

#define relaxed(atomic) atomic_load_explicit(&(atomic), memory_order_relaxed)
#define acquired(atomic) atomic_load_explicit(&(atomic), memory_order_acquire)

/* 2^64 over the golden ratio: the top bits of a product with it spread well. */
#define SPREAD UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t hash_add(uint64_t hash, uint64_t value) {
    hash = (hash + SPREAD) * SPREAD ^ value;
    for (int round = 0; round < 2; round++)
        hash = (hash ^ hash >> 31) * SPREAD;
    return hash ^ hash >> 32;
}

static inline uint64_t hash_text(const char *text) {
    uint64_t hash = 0;
    while (*text)
        hash = hash_add(hash, (unsigned char)*text++);
    return hash;
}

#endif
