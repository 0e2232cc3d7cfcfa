#include "second_library.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "map.h"
#include "memo.h"
#include "objects.h"
#include "symbols.h"

atomic_bool second_library_in_use;

/* Nearly every user of MPI calls one of these, and gomon wraps none. Where the loader
 * bound them is where the caller's other calls belong. */
static const char *const rank_queries[] = {"MPI_Comm_rank", "MPI_Comm_size", "PMPI_Comm_rank", "PMPI_Comm_size"};

static COLD void *definition_for(enum entry entry, enum function function, const void *caller) {
    const void *bound = bound_function(caller, rank_queries, LENGTH(rank_queries));
    if (!bound || in_same_object(bound, mpi.base))
        return NULL;
    next_definition(entry, function); /* finds the monitored library, if this is the first call */
    void *scope = open_scope(bound);
    if (!scope)
        return NULL;
    /* A tool that wraps one of them is no library: it leads to the monitored one, or gomon to it. */
    void *definition = definition_in(scope, entry, function);
    if (in_same_object(lookup(scope, REAL_MPI), mpi.base) || definition == next_definitions[entry][function] || is_in_shim(definition))
        definition = NULL;
    dlclose(scope);
    return definition;
}

/* Holds until anything is unloaded, for another module may then take the caller's place. */
struct route {
    void *definition;
    uint64_t unloads;
};

static struct route no_route; /* holds for good, so that the usual call takes no lock */
static struct map routes = MAP_INIT; /* by the caller's page and the function */

static COLD void *learn(uintptr_t key, enum entry entry, enum function function, const void *caller) {
    uint64_t unloads = objects_unloaded();
    void *definition = definition_for(entry, function, caller);
    /* One that this replaces is not freed, since another thread may be reading it. */
    struct route *route = definition ? malloc(sizeof *route) : &no_route;
    if (definition && route)
        *route = (struct route){definition, unloads};
    if (route)
        map_put(&routes, key, (uintptr_t)route);
    /* A memo does not ask who is calling, and two libraries can have the same handles. */
    if (definition && !atomic_exchange(&second_library_in_use, true))
        memo_forget_all();
    return definition;
}

void *second_library_find(enum entry entry, enum function function, const void *caller) {
    uintptr_t key = (((uintptr_t)caller >> 12) * FUNCTION_COUNT + function) * 2 + entry;
    const struct route *route = (const struct route *)map_get(&routes, key);
    if (likely(route == &no_route))
        return NULL;
    return route && route->unloads == objects_unloaded() ? route->definition : learn(key, entry, function, caller);
}
