/* Large-count calls on a library that has none. A program that probes for
 * MPI_Send_c with dlsym finds gomon's and calls it, so
 * that has to work: the arguments are narrowed for the classic function. */
#ifndef GOMON_NARROW_H
#define GOMON_NARROW_H

#include "library.h"

/* What an array argument has an element for. */
enum extent { EACH_PEER, EACH_MEMBER, EACH_SOURCE, EACH_DESTINATION };

struct narrowing {
    handle comm;
    bool failed;
    struct narrow_array *arrays;
};

int narrow(struct narrowing *narrowing, int64_t value);

/* An array that is not significant is not read, and becomes NULL. */
int *narrow_array(struct narrowing *narrowing, const void *values, enum extent extent, bool significant);

bool narrow_is_root(const struct narrowing *narrowing, int root);
bool narrow_is_sent(const void *sendbuf);

/* Releases the arrays, or leaves them with the request that still needs them.
 * Returns the error that it is given. */
int narrowing_end(struct narrowing *narrowing, int error, const void *request);

#endif
