/* The hash that package outdir uses in folder names: FNV-1a. */
#ifndef GOMON_FNV_H
#define GOMON_FNV_H

#include <stdint.h>

static inline uint32_t fnv32(const char *text) {
    uint32_t hash = 2166136261;
    while (*text)
        hash = (hash ^ (unsigned char)*text++) * 16777619;
    return hash;
}

#endif
