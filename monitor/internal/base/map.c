#include "map.h"

#include <stdlib.h>

#include "lock.h"

static struct map_slot no_slots[2];
struct map_table map_empty_table = {.shift = 63, .mask = 1, .slots = no_slots};

/* Returns the slot that holds the key, or the empty one where it belongs. */
static struct map_slot *find(const struct map_table *table, uintptr_t key) {
    size_t i = map_home(table, key);
    while (table->slots[i].key && table->slots[i].key != key)
        i = (i + 1) & table->mask;
    return &table->slots[i];
}

static void fill(struct map_slot *slot, uintptr_t key, uintptr_t value) {
    atomic_store_explicit(&slot->value, value, memory_order_release);
    atomic_store_explicit(&slot->key, key, memory_order_release);
}

static bool grow(struct map *map) {
    struct map_table *old = map->table;
    unsigned shift = old == &map_empty_table ? 58 : old->shift - 1;
    size_t capacity = (size_t)1 << (64 - shift);
    struct map_table *table = calloc(1, sizeof *table + capacity * sizeof(struct map_slot));
    if (!table)
        return false;
    *table = (struct map_table){shift, capacity - 1, (struct map_slot *)(table + 1), old};
    for (struct map_slot *slot = old->slots; slot <= old->slots + old->mask; slot++)
        if (slot->key)
            fill(find(table, slot->key), slot->key, slot->value);
    map->table = table;
    return true;
}

bool map_put(struct map *map, uintptr_t key, uintptr_t value) {
    lock_take(&map->writer);
    bool known = find(map->table, key)->key;
    bool fits = known || map->count < map->table->mask / 4 || grow(map);
    if (fits) {
        fill(find(map->table, key), key, value);
        map->count += !known;
    }
    if (known && map->changed)
        map->changed(key);
    lock_release(&map->writer);
    return fits;
}

/* Shifts later entries back, so that removals leave no tombstones to pile up. */
static void close_gap(const struct map_table *table, size_t gap) {
    for (size_t i = (gap + 1) & table->mask; table->slots[i].key; i = (i + 1) & table->mask) {
        struct map_slot *slot = &table->slots[i];
        if (((i - map_home(table, slot->key)) & table->mask) >= ((i - gap) & table->mask)) {
            fill(&table->slots[gap], slot->key, slot->value);
            gap = i;
        }
    }
    fill(&table->slots[gap], 0, 0);
}

void map_remove(struct map *map, uintptr_t key, uintptr_t value) {
    if (!map_get(map, key))
        return;
    lock_take(&map->writer);
    const struct map_table *table = map->table;
    struct map_slot *slot = find(table, key);
    if (slot->key && (!value || slot->value == value)) {
        map->removals++;
        close_gap(table, slot - table->slots);
        map->removals++;
        map->count--;
        if (map->changed)
            map->changed(key);
    }
    lock_release(&map->writer);
}

void map_remove_if(struct map *map, bool (*picks)(uintptr_t key, uintptr_t value)) {
    lock_take(&map->writer);
    const struct map_table *table = map->table;
    map->removals++;
    for (size_t i = 0; i <= table->mask; i++) {
        /* Closing the gap can bring another entry here. */
        while (table->slots[i].key && (!picks || picks(table->slots[i].key, table->slots[i].value))) {
            close_gap(table, i);
            map->count--;
        }
    }
    map->removals++;
    lock_release(&map->writer);
}

void map_discard(struct map *map) {
    for (struct map_table *table = map->table, *outgrown; table != &map_empty_table; table = outgrown) {
        outgrown = table->outgrown;
        free(table);
    }
}

uintptr_t map_get_locked(struct map *map, uintptr_t key) {
    lock_take(&map->writer);
    uintptr_t value = find(map->table, key)->value;
    lock_release(&map->writer);
    return value;
}
