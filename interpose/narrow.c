#include "narrow.h"

#include <limits.h>
#include <stdlib.h>

#include "map.h"
#include "tools.h"
#include "topology.h"

struct narrow_array {
    struct narrow_array *next;
    int values[];
};

static struct map arrays_by_request = MAP_INIT;

int narrow(struct narrowing *narrowing, int64_t value) {
    narrowing->failed |= value < INT_MIN || value > INT_MAX;
    return value;
}

static bool is_inter(handle comm) {
    int inter = false;
    mpi.Comm_test_inter(comm, &inter);
    return inter;
}

/* Negative if it cannot be told. */
static int length_of(handle comm, enum extent extent) {
    int length = -1;
    if (extent == EACH_PEER || extent == EACH_MEMBER) {
        (extent == EACH_PEER && is_inter(comm) ? mpi.Comm_remote_size : mpi.Comm_size)(comm, &length);
        return length;
    }
    struct neighbors *neighbors = topology_query(comm);
    if (neighbors)
        length = extent == EACH_SOURCE ? neighbors->in_degree : neighbors->out_degree;
    free(neighbors);
    return length;
}

int *narrow_array(struct narrowing *narrowing, const void *values, enum extent extent, bool significant) {
    if (!values || !significant)
        return NULL;
    int length = library_known && !world_is_replaced ? length_of(narrowing->comm, extent) : -1;
    struct narrow_array *array = length >= 0 ? malloc(sizeof *array + length * sizeof(int)) : NULL;
    if (!array) {
        narrowing->failed = true;
        return NULL;
    }
    array->next = narrowing->arrays;
    narrowing->arrays = array;
    for (int i = 0; i < length; i++)
        array->values[i] = narrow(narrowing, ((const int64_t *)values)[i]);
    return array->values;
}

bool narrow_is_root(const struct narrowing *narrowing, int root) {
    int rank = 0;
    if (!library_known)
        return true;
    if (is_inter(narrowing->comm))
        return root == mpi.abi.root;
    return mpi.Comm_rank(narrowing->comm, &rank) == 0 && root == rank;
}

bool narrow_is_sent(const void *sendbuf) { return !library_known || (intptr_t)sendbuf != mpi.abi.in_place; }

/* gomon does not watch requests complete. But when the library hands out a
 * handle again, the request that had it before is gone. */
int narrowing_end(struct narrowing *narrowing, int error, const void *request) {
    struct narrow_array *released = narrowing->arrays;
    if (released && request && !error) {
        released = (struct narrow_array *)map_get(&arrays_by_request, handle_at(request, 0));
        map_put(&arrays_by_request, handle_at(request, 0), (uintptr_t)narrowing->arrays);
    }
    for (struct narrow_array *next; released; released = next) {
        next = released->next;
        free(released);
    }
    return error;
}
