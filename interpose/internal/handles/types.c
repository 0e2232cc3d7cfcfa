#include "types.h"

#include "handlers_gen.h"
#include "memo.h"

struct map type_sizes = WATCHED_MAP_INIT(memo_forget);

uint64_t type_learn(handle type) {
    int64_t size = -1;
    if (mpi.Type_size_x(type, &size) || size < 0) {
        /* The size overflows, so no message can hold an element of this type. */
        map_remove(&type_sizes, type, 0);
        return 0;
    }
    map_put(&type_sizes, type, size + 1);
    return size;
}

void after_type_made(void *type) { type_learn(handle_at(type, 0)); }

int around_Type_free(Type_free_fn *next, void *type) {
    handle freed = type ? handle_at(type, 0) : 0;
    map_remove(&type_sizes, freed, 0);
    int error = next(type);
    /* An attribute's delete callback may have used the type once more. */
    map_remove(&type_sizes, freed, 0);
    return error;
}
