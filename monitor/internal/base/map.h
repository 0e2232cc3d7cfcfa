/* A hash map of words that any thread reads without a lock. */
#ifndef GOMON_MAP_H
#define GOMON_MAP_H

#include <pthread.h>

#include "base.h"

struct map_slot {
    _Atomic uintptr_t key, value;
};

struct map_table {
    unsigned shift;
    size_t mask;
    struct map_slot *slots;
    struct map_table *outgrown; /* kept, because a reader may still be in it */
};

struct map {
    _Atomic unsigned removals; /* odd while entries are being moved */
    struct map_table *_Atomic table;
    size_t count;
    pthread_mutex_t writer;
    void (*changed)(uintptr_t key); /* if set, is called after a key has lost its value */
};

extern HIDDEN struct map_table map_empty_table;
#define WATCHED_MAP_INIT(watcher) {.table = &map_empty_table, .writer = PTHREAD_MUTEX_INITIALIZER, .changed = watcher}
#define MAP_INIT WATCHED_MAP_INIT(NULL)

/* Neither keys nor values may be 0. Returns false when memory runs out. */
bool map_put(struct map *map, uintptr_t key, uintptr_t value);

/* Removes the key if it has the given value, or with any value if that is 0. */
void map_remove(struct map *map, uintptr_t key, uintptr_t value);

/* Removes each key that the function picks, or with NULL every key. */
void map_remove_if(struct map *map, bool (*picks)(uintptr_t key, uintptr_t value));

/* Frees a map that no other thread can be reading. */
void map_discard(struct map *map);

COLD uintptr_t map_get_locked(struct map *map, uintptr_t key);

INLINE size_t map_home(const struct map_table *table, uintptr_t key) { return key * SPREAD >> table->shift; }

/* Returns the key's value, or 0. */
INLINE uintptr_t map_get(struct map *map, uintptr_t key) {
    unsigned removals = acquired(map->removals);
    const struct map_table *table = acquired(map->table);
    uintptr_t value = 0;
    for (size_t i = map_home(table, key);; i = (i + 1) & table->mask) {
        uintptr_t found = acquired(table->slots[i].key);
        if (likely(found == key)) {
            value = acquired(table->slots[i].value);
            break;
        }
        if (!found)
            break;
    }
    if (likely((removals & ~1u) == relaxed(map->removals)))
        return value;
    return map_get_locked(map, key);
}

#endif
