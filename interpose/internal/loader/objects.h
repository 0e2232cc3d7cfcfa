/* The loaded ELF objects, read directly. Unlike dlsym and dladdr, nothing in this layer but namespaces_visit
 * waits for another thread's dlopen, touches dlerror, or keeps an object loaded. */
#ifndef GOMON_OBJECTS_H
#define GOMON_OBJECTS_H

#include <link.h>

#include "base.h"

typedef const struct link_map *object;

/* Runs work under the loader's list lock: no object is added or removed, and no other thread is inside objects_hold.
 * unloads counts the objects unloaded so far. Functions of this layer that read objects must be called from such work. */
void objects_hold(void (*work)(void *context, uint64_t unloads), void *context);

#define EACH_OBJECT(name) for (object name = object_program(); name; name = name->l_next)

/* The executable, and libgomon.so. */
object object_program(void);
object object_shim(void);

bool loader_is_glibc(void); /* false under musl */

/* Call at start-up. The objects loaded by then came with the program and are permanent: they are never unloaded. */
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

/* Makes part of one segment writable, or with writable false restores the protection that the loader gave it. */
bool object_unprotect(object holder, const void *address, size_t size, bool writable);

#endif
