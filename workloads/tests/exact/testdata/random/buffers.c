#include "buffers.h"

#include <stdint.h>

#include "dice.h"

struct block block_of(struct operation *op, const struct type *type, int count, int copies) {
    void *buffer = operation_allocate(op, (size_t)copies * count * type->extent);
    return roll(2) ? (struct block){buffer, count, type->handle} : (struct block){buffer, count * type->elements, type->base};
}

static void *array_of(struct operation *op, const int *values, int length, bool wide) {
    void *array = operation_allocate(op, length * sizeof(int64_t));
    for (int i = 0; i < length; i++)
        if (wide)
            ((int64_t *)array)[i] = values[i];
        else
            ((int *)array)[i] = values[i];
    return array;
}

void *counts_of(struct operation *op, const int *counts, int length) { return array_of(op, counts, length, op->large); }

/* With displacements in extents, all parts have the type of the first, which is set even if there are none. */
struct vector vector_of(struct operation *op, const struct parts *parts, enum displacements unit) {
    bool flat = roll(2);
    struct vector vector = {.type = flat ? parts->types[0]->base : parts->types[0]->handle,
                            .types = operation_allocate(op, parts->length * sizeof(MPI_Datatype))};
    int counts[MAX_RANKS], displacements[MAX_RANKS], end = 0;
    for (int i = 0; i < parts->length; i++) {
        const struct type *type = parts->types[i];
        int extent = flat ? type->base_size : type->extent;
        vector.types[i] = flat ? type->base : type->handle;
        counts[i] = parts->counts[i] * (flat ? type->elements : 1);
        displacements[i] = unit == IN_EXTENTS ? end / extent : end;
        end += counts[i] * extent;
    }
    vector.buffer = operation_allocate(op, end);
    vector.counts = counts_of(op, counts, parts->length);
    vector.displacements = array_of(op, displacements, parts->length, op->large || unit == IN_ADDRESSES);
    return vector;
}

void *ignored_pointer(void) { return roll_own(2) ? NULL : (void *)0x5a8; }

static MPI_Datatype ignored_type(void) {
    int choice = roll_own(3);
    if (choice == 0 && !must_do_without("wild datatypes"))
        return (MPI_Datatype)0x5a8;
    return choice == 1 ? MPI_LONG_DOUBLE : MPI_DATATYPE_NULL;
}

struct block ignored_block(void *buffer) {
    static const int counts[] = {0, 12345, -7};
    return (struct block){buffer, counts[roll_own(must_do_without("negative counts") ? 2 : 3)], ignored_type()};
}

struct vector ignored_vector(void *buffer) {
    return (struct vector){buffer, ignored_pointer(), ignored_pointer(), ignored_type(), ignored_pointer()};
}
