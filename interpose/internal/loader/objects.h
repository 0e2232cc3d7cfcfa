/* The loaded objects, read directly. Unlike dlsym and dladdr, nothing in this layer
 * waits for another thread's dlopen, touches dlerror, or keeps an object loaded. */
#ifndef GOMON_OBJECTS_H
#define GOMON_OBJECTS_H

#include <link.h>

#include "base.h"

typedef const struct link_map *object;

/* Runs work while no object can come or go, and no other thread is in such work.
 * It is told how many have been unloaded so far. The rest of this layer needs that. */
void objects_hold(void (*work)(void *context, uint64_t unloads), void *context);

#define EACH_OBJECT(name) for (object name = object_program(); name; name = name->l_next)

/* The executable, and gomon's own. */
object object_program(void);
object object_shim(void);

/* False under musl, where the names that only glibc has are null. */
bool loader_is_glibc(void);

/* For the first load that is heard of: the objects that are there came with the program, and are never unloaded. */
void objects_note_start(void);
bool object_is_permanent(object candidate);

bool object_is_loaded(object candidate);

struct segments {
    const Elf64_Phdr *first, *end;
};
struct segments object_segments(object holder);

/* The segment of the given type that holds an address, or NULL. */
const Elf64_Phdr *segment_at(object holder, struct segments segments, uint32_t type, const void *address);

/* NULL for an address in no object. */
object object_at(const void *address);

/* An entry of the dynamic section, as a number or as an address; 0 if there is none. */
uintptr_t object_value(object holder, int64_t tag);
const void *object_table(object holder, int64_t tag);

/* Makes part of one segment writable, or with false protects it again as the loader did. */
bool object_unprotect(object holder, const void *address, size_t size, bool writable);

#endif
