#include "topology.h"

#include <stdlib.h>

static struct neighbors *allocate(int out_degree) {
    struct neighbors *neighbors = calloc(1, sizeof *neighbors + out_degree * sizeof(int));
    if (neighbors)
        neighbors->out_degree = out_degree;
    return neighbors;
}

static struct neighbors *of_cart(handle comm) {
    int dimensions = 0;
    mpi.Cartdim_get(comm, &dimensions);
    struct neighbors *neighbors = allocate(2 * dimensions);
    for (int d = 0; neighbors && d < dimensions; d++)
        mpi.Cart_shift(comm, d, 1, &neighbors->destinations[2 * d], &neighbors->destinations[2 * d + 1]);
    return neighbors;
}

static struct neighbors *of_graph(handle comm) {
    int rank = 0, degree = 0;
    mpi.Comm_rank(comm, &rank);
    mpi.Graph_neighbors_count(comm, rank, &degree);
    struct neighbors *neighbors = allocate(degree);
    if (neighbors && degree > 0)
        mpi.Graph_neighbors(comm, rank, degree, neighbors->destinations);
    return neighbors;
}

static struct neighbors *of_dist_graph(handle comm) {
    int in = 0, out = 0;
    mpi.Dist_graph_neighbors_count(comm, &in, &out, &(int){0});
    int *unwanted = calloc(2 * (size_t)in + out + 1, sizeof *unwanted); /* sources, and both lists of weights */
    struct neighbors *neighbors = unwanted ? allocate(out) : NULL;
    if (neighbors)
        mpi.Dist_graph_neighbors(comm, in, unwanted, unwanted + in, out, neighbors->destinations, unwanted + 2 * in);
    free(unwanted);
    return neighbors;
}

static struct neighbors *query(handle comm) {
    int kind = mpi.abi.undefined;
    mpi.Topo_test(comm, &kind);
    if (kind == mpi.abi.cart)
        return of_cart(comm);
    if (kind == mpi.abi.graph)
        return of_graph(comm);
    return kind == mpi.abi.dist_graph ? of_dist_graph(comm) : allocate(0);
}

/* No lock: MPI lets only one thread at a time into a communicator's collectives. */
const struct neighbors *topology_neighbors(struct comm *identity, handle comm) {
    if (!identity->neighbors)
        identity->neighbors = query(comm);
    return identity->neighbors;
}
