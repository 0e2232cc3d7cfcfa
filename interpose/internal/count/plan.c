#include "plan.h"

#include <stdlib.h>

#include "comms.h"
#include "flags.h"
#include "frame.h"
#include "handlers_gen.h"
#include "map.h"
#include "requests.h"
#include "settings.h"
#include "tally.h"
#include "unlisted.h"
#include "world.h"

struct step {
    union cell_key key;
    uint64_t bytes;
};

struct plan {
    const struct comm *comm;
    struct step *steps;
    size_t count, capacity;
};

static struct map plans = MAP_INIT;

struct plan *plan_new(const struct comm *comm) {
    struct plan *plan = calloc(1, sizeof *plan);
    if (plan)
        plan->comm = comm;
    else
        run_lose_counts();
    return plan;
}

void plan_add(struct plan *plan, union cell_key key, uint64_t bytes) {
    if (plan->count == plan->capacity) {
        struct step *steps = realloc(plan->steps, (2 * plan->capacity + 1) * sizeof *steps);
        if (!steps) {
            run_lose_counts();
            return;
        }
        plan->steps = steps;
        plan->capacity = 2 * plan->capacity + 1;
    }
    if (!plan->count) /* the request can outlive its communicator */
        comm_hold(key.comm);
    plan->steps[plan->count++] = (struct step){key, bytes};
}

static void discard(struct plan *plan) {
    if (plan->count)
        comm_release(plan->steps->key.comm);
    free(plan->steps);
    free(plan);
}

static void assign(struct plan *plan, handle request) {
    if (!map_put(&plans, request, (uintptr_t)plan)) {
        run_lose_counts();
        discard(plan);
    }
}

void plan_keep(struct plan *plan, const void *request) { assign(plan, handle_at(request, 0)); }

/* The library itself frees a request that failed, so a stale plan may still be stored under this handle. */
void after_receive_prepared(handle comm, int source, void *request) {
    map_remove(&plans, handle_at(request, 0), 0);
    /* Each start posts a receive. */
    const struct comm *identity = settings.time && (source >= 0 || source == mpi.abi.any_source) ? comm_find(comm) : NULL;
    struct plan *plan = identity ? plan_new(NULL) : NULL;
    if (plan) {
        plan_add(plan, cell_key(relaxed(identity->number), source >= 0 ? source : PEER_ALL, NO_FUNCTION, CELL_POSTED, 0), 0);
        plan_keep(plan, request);
    }
}

static struct plan *plan_of(handle request) { return (struct plan *)map_get(&plans, request); }

int around_Request_free(Request_free_fn *next, void *request) {
    handle freed = request ? handle_at(request, 0) : 0;
    struct plan *plan = plan_of(freed);
    if (!plan)
        return next(request);
    map_remove(&plans, freed, 0);
    int error = next(request);
    if (has_failed(error))
        assign(plan, freed);
    else
        discard(plan);
    return error;
}

/* A request and its plan before MPI_Start. Open MPI changes the handle of a request whose buffered
 * message is still under way. */
struct start {
    handle request;
    struct plan *plan;
};

static struct start before_start(const void *requests, int index) {
    handle request = handle_at(requests, index);
    return (struct start){request, plan_of(request)};
}

static void count_start(struct start start, handle request) {
    struct plan *plan = start.plan;
    if (!plan)
        return;
    for (size_t i = 0; i < plan->count; i++)
        tally(plan->steps[i].key, plan->steps[i].bytes);
    collective_done(plan->comm);
    if (request != start.request) {
        map_remove(&plans, start.request, (uintptr_t)plan);
        assign(plan, request);
    }
}

int around_Start(Start_fn *next, void *request) {
    if (!request)
        return next(request);
    struct start start = before_start(request, 0);
    int error = next(request);
    if (!has_failed(error))
        count_start(start, handle_at(request, 0));
    return error;
}

int around_Startall(Startall_fn *next, int count, void *requests) {
    if (!requests || count <= 0)
        return next(count, requests);
    struct start few[128], *starts = count <= (int)LENGTH(few) ? few : malloc(count * sizeof *starts);
    if (!starts)
        run_lose_counts();
    for (int i = 0; starts && i < count; i++)
        starts[i] = before_start(requests, i);
    int error = next(count, requests);
    for (int i = 0; starts && !has_failed(error) && i < count; i++)
        count_start(starts[i], handle_at(requests, i));
    if (starts != few)
        free(starts);
    return error;
}
