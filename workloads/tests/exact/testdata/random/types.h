/* A changing stock of datatypes, the same on all ranks. */
#ifndef TYPES_H
#define TYPES_H

#include "library.h"

enum { MAX_EXTENT = 256, MAX_COUNT = 600 };

/* Some elements of one predefined type, with gaps. Sizes are worked out here, never asked of MPI. */
struct type {
    MPI_Datatype handle, base;
    int elements, base_size, extent;
};

void types_begin(void);
void types_change(void);
void types_end(void);

const struct type *any_type(void);
const struct type *any_integer_type(void);
const struct type *type_for(int a, int b);
int any_count(void);
int count_for(int a, int b);

static inline int size_of(const struct type *type, int count) { return count * type->elements * type->base_size; }

#endif
