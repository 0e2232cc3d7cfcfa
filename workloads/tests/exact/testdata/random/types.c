#include "types.h"

#include "dice.h"
#include "ledger.h"

enum { INTEGERS = 3, PREDEFINED = 4, TYPES = 10 };

static struct type types[TYPES];

static struct type predefined(MPI_Datatype handle, int size) { return (struct type){handle, handle, 1, size, size}; }

/* The result is at most six times as wide as the old type. */
static struct type derive(struct type old) {
    struct type made = old;
    MPI_Datatype *out = &made.handle;
    int n = 1 + roll(3), copies = 3;
    switch (roll(9)) {
    case 0:
        SIZED(roll(2), MPI_Type_contiguous, copies = n, old.handle, out);
        break;
    case 1:
        SIZED(roll(2), MPI_Type_vector, copies = n, 1, 2, old.handle, out);
        break;
    case 2:
        MPI_Type_create_hvector(copies = n, 1, 2 * old.extent, old.handle, out);
        break;
    case 3:
        MPI_Type_indexed(2, (int[]){1, 2}, (int[]){0, 1 + n}, old.handle, out);
        break;
    case 4:
        MPI_Type_create_indexed_block(3, 1, (int[]){0, 2, 2 + n}, old.handle, out);
        break;
    case 5:
        MPI_Type_create_struct(2, (int[]){2, 1}, (MPI_Aint[]){0, (2 + n) * old.extent},
                               (MPI_Datatype[]){old.handle, old.handle}, out);
        break;
    case 6:
        MPI_Type_create_subarray(2, (int[]){3, 2}, (int[]){copies = n, 1}, (int[]){0, 0}, MPI_ORDER_C, old.handle, out);
        break;
    case 7:
        MPI_Type_create_resized(old.handle, 0, n * old.extent, out);
        copies = 1;
        break;
    default: /* a duplicate is born committed */
        MPI_Type_dup(old.handle, out);
        ledger_feature("MPI_Type_dup");
        return made;
    }
    MPI_Type_commit(out);
    MPI_Aint lower, extent;
    MPI_Type_get_extent(*out, &lower, &extent);
    made.extent = extent;
    made.elements *= copies;
    return made;
}

static struct type narrow_type(int below) {
    struct type type = types[roll(below)];
    return 6 * type.extent <= MAX_EXTENT ? type : types[roll(PREDEFINED)];
}

void types_begin(void) {
    types[0] = predefined(MPI_SIGNED_CHAR, 1);
    types[1] = predefined(MPI_SHORT, 2);
    types[2] = predefined(MPI_INT, 4);
    types[3] = predefined(MPI_DOUBLE, 8);
    for (int i = PREDEFINED; i < TYPES; i++)
        types[i] = derive(narrow_type(i));
}

/* Frees first, so that the library can hand out the same handle again. */
void types_change(void) {
    int slot = PREDEFINED + roll(TYPES - PREDEFINED);
    MPI_Type_free(&types[slot].handle);
    types[slot] = derive(narrow_type(slot));
}

void types_end(void) {
    for (int i = PREDEFINED; i < TYPES; i++)
        MPI_Type_free(&types[i].handle);
}

static int usable(void) { return must_do_without("derived datatypes") ? PREDEFINED : TYPES; }

const struct type *any_type(void) { return &types[roll(usable())]; }
const struct type *any_integer_type(void) { return &types[roll(INTEGERS)]; }
const struct type *type_for(int a, int b) { return &types[roll_for(a + 100, b, usable())]; }

/* Mostly small; at times empty, and at times past the libraries' eager limits. */
static int count_from(int dice) {
    if (dice % 8 == 0 && !must_do_without("zero counts"))
        return 0;
    return 1 + dice / 8 % (dice % 8 == 1 && !must_do_without("long messages") ? MAX_COUNT : 12);
}

int any_count(void) { return count_from(roll(1 << 20)); }
int count_for(int a, int b) { return count_from(roll_for(a, b, 1 << 20)); }
