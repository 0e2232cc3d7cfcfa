/* A changing stock of communicators. All members of one keep it in the same slot. */
#ifndef COMMS_H
#define COMMS_H

#include <stdbool.h>

#include "library.h"

enum { MAX_RANKS = 8, MAX_DEGREE = 8 };

enum shape { INTRA, INTER, CART, GRAPH, DIST_GRAPH };

/* Ranks of the communicator, or MPI_PROC_NULL. */
struct neighbors {
    int count, ranks[MAX_DEGREE];
};

struct comm {
    MPI_Comm handle; /* MPI_COMM_NULL on a rank that was left out */
    const char *name;
    bool is_inter;
    int rank, size, peer_count;
    int members[MAX_RANKS], peers[MAX_RANKS]; /* world ranks */
    struct neighbors sources, destinations;
};

extern int world_rank, world_size;

void comms_begin(void);
void comms_change(void);
void comms_end(void);

const struct comm *world_comm(void);

/* A communicator with a topology also serves as a plain intracommunicator. */
const struct comm *any_comm(enum shape shape);

/* Tells the two groups of an intercommunicator apart. */
static inline bool is_first_group(const struct comm *comm) { return comm->members[0] < comm->peers[0]; }

/* In constructors.c. The result is MPI_COMM_NULL if the parent is. */
struct comm comm_describe(MPI_Comm handle);
MPI_Comm comm_duplicate(const struct comm *parent);
MPI_Comm comm_subset(const struct comm *parent);
MPI_Comm comm_bridge(const struct comm *parent);
MPI_Comm comm_merge(const struct comm *parent);

/* In topologies.c. */
struct comm comm_with_topology(const struct comm *parent, enum shape shape);

#endif
