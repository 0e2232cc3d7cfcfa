#include "identity.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arena.h"
#include "map.h"
#include "memo.h"

enum {
    WORLD_ID = 1,
    /* Deeper than this the parent is ignored, or an endless chain of
     * duplicates would never return to a family it has been in. */
    MAX_DEPTH = 8,
    MAX_ALIASES = 32,
};

struct family {
    struct comm **places;
    size_t count, first_free;
};

/* Communicators that held the same place under different names are kept apart. */
struct alias {
    struct comm_record *record;
    uint32_t number;
    struct alias *next;
};

/* All guarded by the arena's lock. */
static struct map families = MAP_INIT, rank_maps = MAP_INIT, shapes = MAP_INIT;
static uint32_t record_count;

const struct shape *comm_shape_by_number(uint32_t number) { return (const struct shape *)map_get(&shapes, number); }

static struct comm_record *new_record(uint64_t id, const struct shape *shape) {
    struct comm_record *record =
        map_put(&shapes, record_count + 1, (uintptr_t)shape) ? arena_append(RECORD_COMM, sizeof *record) : NULL;
    if (record) {
        record->id = id;
        record->members = shape->members->number;
        record->remote = shape->remote ? shape->remote->number : 0;
        record_count++;
    }
    return record;
}

static uint64_t derive_id(uint64_t from, uint64_t ordinal) {
    uint64_t id = hash_add(from, ordinal);
    return id > WORLD_ID ? id : id + 2;
}

static void set_name(struct comm_record *record, const char *name) { snprintf(record->name, NAME_SIZE, "%s", name); }

static struct alias *new_alias(struct comm *comm, int ordinal, const char *name) {
    struct alias *alias = malloc(sizeof *alias);
    struct comm_record *record = alias ? new_record(ordinal ? derive_id(comm->id, ordinal) : comm->id, &comm->shape) : NULL;
    if (!record) {
        free(alias);
        return NULL;
    }
    set_name(record, name);
    *alias = (struct alias){record, record_count, comm->aliases};
    return comm->aliases = alias;
}

/* Books the communicator's traffic under the name from now on. */
static bool switch_alias(struct comm *comm, const char *name) {
    int count = 0;
    struct alias *alias = comm->aliases;
    for (; alias && strncmp(alias->record->name, name, NAME_SIZE - 1); alias = alias->next)
        count++;
    if (alias) {
        comm->alias_is_new &= alias == comm->alias;
    } else if (comm->alias_is_new) {
        /* No earlier communicator shares the record, so it takes the name too. */
        set_name((alias = comm->alias)->record, name);
    } else if (count < MAX_ALIASES || !*name) {
        alias = new_alias(comm, count, name);
        comm->alias_is_new = alias && count < MAX_ALIASES;
    }
    if (alias) {
        comm->alias = alias;
        comm->number = alias->number;
    }
    return alias;
}

static struct family *find_family(uint64_t key) {
    struct family *family = (struct family *)map_get(&families, key);
    if (family)
        return family;
    family = calloc(1, sizeof *family);
    if (family && map_put(&families, key, (uintptr_t)family))
        return family;
    free(family);
    return NULL;
}

static struct comm *free_place(struct family *family, struct comm model) {
    while (family->first_free < family->count && family->places[family->first_free]->alive)
        family->first_free++;
    if (family->first_free < family->count)
        return family->places[family->first_free];

    struct comm **places = realloc(family->places, (family->count + 1) * sizeof *places);
    if (!places)
        return NULL;
    family->places = places;
    struct comm *comm = malloc(sizeof *comm);
    if (!comm)
        return NULL;
    *comm = model;
    comm->family = family;
    comm->place = family->count;
    if (model.id != WORLD_ID)
        comm->id = derive_id(model.id, comm->place);
    return places[family->count++] = comm;
}

/* The model's id is the key of the family. */
static struct comm *open_like(struct comm model, const char *name) {
    arena_lock();
    struct family *family = find_family(model.id);
    struct comm *comm = family ? free_place(family, model) : NULL;
    if (comm) {
        free(atomic_exchange(&comm->neighbors, NULL));
        comm->alias_is_new = false;
        comm->alive = switch_alias(comm, name);
        if (!comm->alive)
            comm = NULL;
    }
    arena_unlock();
    return comm;
}

struct comm *comm_open_world(int rank, int size) {
    struct shape shape = {group_of_world(size), NULL, rank};
    return shape.members ? open_like((struct comm){.shape = shape, .id = WORLD_ID}, "MPI_COMM_WORLD") : NULL;
}

struct comm *comm_open(const struct comm *parent, struct shape shape) {
    int depth = !parent ? 0 : parent->depth < MAX_DEPTH ? parent->depth + 1 : MAX_DEPTH;
    uint64_t lineage = parent && depth < MAX_DEPTH ? parent->id : (uint64_t)depth;
    /* A sum, because the two sides of an intercommunicator see its groups swapped. */
    uint64_t groups = shape.members->hash + (shape.remote ? shape.remote->hash : 0);
    return open_like((struct comm){.shape = shape, .id = derive_id(lineage, groups), .depth = depth}, "");
}

uint32_t comm_rank_map(const struct group *peers) {
    arena_lock();
    uint32_t number = map_get(&rank_maps, peers->number);
    struct shape *shape = number ? NULL : malloc(sizeof *shape);
    if (shape) {
        *shape = (struct shape){.members = peers};
        if (new_record(0, shape))
            map_put(&rank_maps, peers->number, number = record_count);
    }
    arena_unlock();
    return number;
}

void comm_name(struct comm *comm, const char *name) {
    arena_lock();
    if (!switch_alias(comm, name))
        switch_alias(comm, "");
    memo_forget_all();
    arena_unlock();
}

void comm_close(struct comm *comm) {
    arena_lock();
    comm->alive = false;
    if (comm->place < comm->family->first_free)
        comm->family->first_free = comm->place;
    arena_unlock();
}
