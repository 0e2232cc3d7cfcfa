#include "tally.h"

#include <pthread.h>
#include <stdlib.h>

#include "arena.h"
#include "memo.h"
#include "run.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && sizeof(void *) == 8, "64-bit little-endian only");

static struct cell *no_slots[2];
#define EMPTY_SHARD {.slots = no_slots, .shift = 63, .memos = memo_empty_table}

THREAD_LOCAL struct shard tally_shard = EMPTY_SHARD;
atomic_bool tally_paused;
const volume one_empty_message = {1, 0};

/* Where a shard waits between threads, so that memory follows the threads
 * alive at once and not all that ever ran. */
struct berth {
    struct shard shard;
    struct berth *next;
};

static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static struct berth *idle;
static pthread_key_t thread_end;
static bool thread_end_exists;

static void retire_shard(void *argument) {
    struct berth *berth = argument;
    berth->shard = tally_shard;
    tally_shard = (struct shard)EMPTY_SHARD;
    pthread_mutex_lock(&idle_lock);
    berth->next = idle;
    idle = berth;
    pthread_mutex_unlock(&idle_lock);
}

static void adopt_shard(void) {
    pthread_mutex_lock(&idle_lock);
    thread_end_exists = thread_end_exists || pthread_key_create(&thread_end, retire_shard) == 0;
    struct berth *berth = NULL;
    if (thread_end_exists && !pthread_getspecific(thread_end)) {
        if (idle) {
            berth = idle;
            idle = berth->next;
            tally_shard = berth->shard;
        } else {
            berth = malloc(sizeof *berth);
        }
    }
    pthread_mutex_unlock(&idle_lock);
    if (berth)
        pthread_setspecific(thread_end, berth);
}

static size_t capacity(const struct shard *shard) { return (size_t)1 << (64 - shard->shift); }

static struct cell **find(const struct shard *shard, union cell_key key) {
    size_t i = tally_home(key, shard->shift);
    while (shard->slots[i] && !cell_has_key(shard->slots[i], key))
        i = (i + 1) & (capacity(shard) - 1);
    return &shard->slots[i];
}

static bool grow_index(struct shard *shard) {
    struct shard grown = *shard;
    grown.shift = shard->slots == no_slots ? 56 : shard->shift - 1;
    grown.slots = calloc(capacity(&grown), sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < capacity(shard); i++)
        if (shard->slots[i])
            *find(&grown, shard->slots[i]->key) = shard->slots[i];
    if (shard->slots != no_slots)
        free(shard->slots);
    *shard = grown;
    return true;
}

static bool take_block(struct shard *shard) {
    struct cells_record *block = arena_append(RECORD_CELLS, sizeof *block + CELLS_PER_BLOCK * sizeof(struct cell));
    if (block) {
        shard->unused = block->cells;
        shard->end = block->cells + CELLS_PER_BLOCK;
    }
    return block;
}

static COLD struct cell *new_cell(struct shard *shard, union cell_key key) {
    if (shard->count >= capacity(shard) / 4 && !grow_index(shard))
        return NULL;
    struct cell *cell = NULL;
    arena_lock();
    if (shard->unused != shard->end || take_block(shard)) {
        cell = *find(shard, key) = shard->unused++;
        cell->key = key;
        shard->count++;
    }
    arena_unlock();
    return cell;
}

void tally_elsewhere(union cell_key key, uint64_t bytes) {
    struct shard *shard = &tally_shard;
    if (unlikely(shard->slots == no_slots))
        adopt_shard();
    struct cell *cell = *find(shard, key);
    if (likely(cell) || (cell = new_cell(shard, key)))
        cell_add(shard->last = cell, bytes);
    else
        run_lose_counts();
}

/* The one race by design: whichever of two successive volumes the load sees,
 * the next snapshot has the rest. */
static __attribute__((no_sanitize("thread"), noinline)) volume racing_volume(const struct cell *cell) {
    return *(const volatile volume *)&cell->volume;
}

bool cell_read(const struct cell *cell, struct cell *copy) {
    *copy = (struct cell){racing_volume(cell), cell->key};
    return copy->volume[MSGS] > 0;
}
