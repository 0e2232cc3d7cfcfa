/* Buffer arguments. The shared dice choose whether data is described by its
 * derived type or by the elements in it, so the two ends often differ. */
#ifndef BUFFERS_H
#define BUFFERS_H

#include "operation.h"
#include "types.h"

struct block {
    void *buffer;
    int count;
    MPI_Datatype type;
};
#define BLOCK(b) (b).buffer, (b).count, (b).type

/* The arrays have the width that the operation's form takes. */
struct vector {
    void *buffer, *counts, *displacements;
    MPI_Datatype type, *types;
};
#define VECTOR(v) (v).buffer, (v).counts, (v).displacements, (v).type
#define TYPED_VECTOR(v) (v).buffer, (v).counts, (v).displacements, (v).types

/* What goes to or comes from each peer. */
struct parts {
    int length, counts[MAX_RANKS];
    const struct type *types[MAX_RANKS];
};

static inline int size_of_part(const struct parts *parts, int i) { return size_of(parts->types[i], parts->counts[i]); }

enum displacements { IN_EXTENTS, IN_BYTES, IN_ADDRESSES };

struct block block_of(struct operation *op, const struct type *type, int count, int copies);
struct vector vector_of(struct operation *op, const struct parts *parts, enum displacements unit);
void *counts_of(struct operation *op, const int *counts, int length);

/* For arguments that the standard ignores: null, wild, or valid and misleading. */
void *ignored_pointer(void);
struct block ignored_block(void *buffer);
struct vector ignored_vector(void *buffer);

#endif
