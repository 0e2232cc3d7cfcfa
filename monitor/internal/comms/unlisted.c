#include "unlisted.h"

#include <stdlib.h>

#include "lock.h"
#include "map.h"
#include "settings.h"

/* A send is counted after it returns, and by then another thread may have freed its communicator.
 * So this many of the latest freed ones are kept. */
enum { LINGERING = 64 };

struct unlisted {
    struct comm comm;
    struct comm_state_record state; /* in no file; it only gives a collective the communicator's number */
    size_t holders;
    struct unlisted *next_unused;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map by_number = MAP_INIT;
static struct unlisted *unused;

static struct unlisted *find(uint32_t number) { return (struct unlisted *)map_get(&by_number, number); }

static uint32_t fresh_number(void) {
    static uint32_t serial;
    while (find(UNLISTED_BIT | ++serial % UNLISTED_BIT))
        continue;
    return UNLISTED_BIT | serial % UNLISTED_BIT;
}

static struct unlisted *take_unused(void) {
    struct unlisted *entry = unused;
    if (!entry)
        return malloc(sizeof *entry);
    unused = entry->next_unused;
    return entry;
}

static void discard(struct unlisted *entry) {
    map_remove(&by_number, entry->comm.number, 0);
    struct shape own = entry->comm.shape;
    entry->comm.shape = *comm_shape_by_number(WORLD_NUMBER); /* for a stale pointer */
    shape_free(own);
    free(atomic_exchange(&entry->comm.neighbors, NULL));
    entry->next_unused = unused;
    unused = entry;
}

struct comm *unlisted_open(struct shape shape, int depth) {
    lock_take(&lock);
    struct unlisted *entry = take_unused();
    if (entry) {
        uint32_t number = fresh_number();
        struct shape own = {group_copy(shape.members), shape.remote ? group_copy(shape.remote) : NULL, shape.rank};
        *entry = (struct unlisted){.state.comm = number, .holders = 1};
        entry->comm = (struct comm){number, own, .next_sampled = UINT64_MAX, .state = settings.time ? &entry->state : NULL, .id = SHARED_ID, .depth = depth};
        if (!own.members || (shape.remote && !own.remote) || !map_put(&by_number, number, (uintptr_t)entry)) {
            discard(entry);
            entry = NULL;
        }
    }
    lock_release(&lock);
    return entry ? &entry->comm : NULL;
}

void unlisted_close(uint32_t number) {
    static _Atomic uint32_t lingering[LINGERING], turn;
    if (number & UNLISTED_BIT)
        comm_release(atomic_exchange(&lingering[turn++ % LINGERING], number));
}

const struct shape *comm_hold(uint32_t number) {
    if (!(number & UNLISTED_BIT))
        return comm_shape_by_number(number);
    lock_take(&lock);
    struct unlisted *entry = find(number);
    if (entry)
        entry->holders++;
    lock_release(&lock);
    return entry ? &entry->comm.shape : NULL;
}

void comm_release(uint32_t number) {
    if (!(number & UNLISTED_BIT))
        return;
    lock_take(&lock);
    struct unlisted *entry = find(number);
    if (entry && !--entry->holders)
        discard(entry);
    lock_release(&lock);
}
