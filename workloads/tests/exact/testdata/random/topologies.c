/* Communicators with neighbours. The lists come from the arguments where the standard fixes their order. */
#include "comms.h"
#include "dice.h"
#include "ledger.h"

static void append(struct neighbors *list, int rank) { list->ranks[list->count++] = rank; }

/* Ranks run in row-major order; each dimension has the neighbour below, then the one above. */
static struct comm describe_cart(MPI_Comm handle, int dimensions, const int *sizes, const int *periodic) {
    struct comm comm = comm_describe(handle);
    for (int d = 0, stride = comm.size; handle != MPI_COMM_NULL && d < dimensions; d++) {
        stride /= sizes[d];
        int here = comm.rank / stride % sizes[d];
        for (int there = here - 1; there <= here + 1; there += 2) {
            int wrapped = (there + sizes[d]) % sizes[d];
            append(&comm.sources, wrapped == there || periodic[d] ? comm.rank + (wrapped - here) * stride : MPI_PROC_NULL);
        }
    }
    comm.destinations = comm.sources;
    return comm;
}

static struct comm cart(const struct comm *parent) {
    int rows = 1 + roll(parent->size), sizes[] = {rows, parent->size / rows}, periodic[] = {roll(2), roll(2)};
    MPI_Comm grid, line;
    FEATURE(MPI_Cart_create, parent->handle, 2, sizes, periodic, roll(2), &grid);
    if (grid == MPI_COMM_NULL || roll(2))
        return describe_cart(grid, 2, sizes, periodic);
    int kept = sizes[1] > sizes[0];
    FEATURE(MPI_Cart_sub, grid, (int[]){!kept, kept}, &line);
    MPI_Comm_free(&grid);
    return describe_cart(line, 1, &sizes[kept], &periodic[kept]);
}

static bool has_edge(int from, int to) { return roll_for(from, to, 5) < 3; }

/* Neighbour collectives need a graph's edges to go both ways. */
static struct neighbors linked_with(int rank, int size) {
    struct neighbors list = {0};
    for (int other = size - 1; other >= 0; other--)
        if (rank < other ? has_edge(rank, other) : has_edge(other, rank))
            append(&list, other);
    return list;
}

static struct comm graph(const struct comm *parent) {
    int index[MAX_RANKS], edges[MAX_RANKS * MAX_RANKS], count = 0;
    for (int rank = 0; rank < parent->size; rank++) {
        struct neighbors list = linked_with(rank, parent->size);
        for (int i = 0; i < list.count; i++)
            edges[count++] = list.ranks[i];
        index[rank] = count;
    }
    MPI_Comm made;
    FEATURE(MPI_Graph_create, parent->handle, parent->size, index, edges, false, &made);
    struct comm comm = comm_describe(made);
    comm.sources = comm.destinations = linked_with(comm.rank, comm.size);
    return comm;
}

static struct comm dist_graph(const struct comm *parent) {
    static int ones[MAX_DEGREE] = {1, 1, 1, 1, 1, 1, 1, 1};
    int *volatile weights = roll(2) ? ones : MPI_UNWEIGHTED; /* volatile, or gcc takes the constant for an empty array */
    struct neighbors in = {0}, out = {0};
    for (int other = parent->size - 1; other >= 0; other--) {
        if (has_edge(other, parent->rank))
            append(&in, other);
        if (has_edge(parent->rank, other))
            append(&out, other);
    }
    MPI_Comm made;
    if (roll(2)) {
        FEATURE(MPI_Dist_graph_create_adjacent, parent->handle, in.count, in.ranks, weights, out.count, out.ranks, weights,
                MPI_INFO_NULL, false, &made);
    } else {
        FEATURE(MPI_Dist_graph_create, parent->handle, 1, &parent->rank, &out.count, out.ranks, weights, MPI_INFO_NULL,
                false, &made);
        int unwanted[2][MAX_DEGREE]; /* here the library chooses the order */
        MPI_Dist_graph_neighbors(made, in.count, in.ranks, unwanted[0], out.count, out.ranks, unwanted[1]);
    }
    struct comm comm = comm_describe(made);
    comm.sources = in;
    comm.destinations = out;
    return comm;
}

struct comm comm_with_topology(const struct comm *parent, enum shape shape) {
    if (parent->handle == MPI_COMM_NULL)
        return comm_describe(MPI_COMM_NULL);
    return shape == CART ? cart(parent) : shape == GRAPH ? graph(parent) : dist_graph(parent);
}
