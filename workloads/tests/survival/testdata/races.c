/* Works the counters and the handle map from many threads, with no MPI, for
 * ThreadSanitizer. Prints the sum of its snapshots. */
#include <stdio.h>
#include <stdlib.h>

#include "arena.h"
#include "identity.h"
#include "map.h"
#include "snapshot.h"
#include "tally.h"

enum { WAVES = 4, THREADS = 4, ROUNDS = 20000, PEERS = 1000, STEADY_KEYS = 50 };

static struct map handles = MAP_INIT;
static struct comm *world;
static atomic_int working;

static void *work(void *argument) {
    uintptr_t thread = (uintptr_t)argument;
    for (int round = 0; round < ROUNDS; round++) {
        struct comm *comm = round % 100 ? world : comm_open(world, world->shape);
        tally(cell_key(comm->number, round % PEERS, 0, CELL_P2P, 3), 3);
        if (comm != world)
            comm_close(comm);

        /* Keys that come and go must never hide or alter those that stay. */
        uintptr_t steady = 1 + round % STEADY_KEYS, own = 1000 + (round % 200) * THREADS + thread;
        if (map_get(&handles, steady) != steady)
            abort();
        if (map_get(&handles, own))
            map_remove(&handles, own, own);
        else
            map_put(&handles, own, own);
    }
    working--;
    return NULL;
}

static volume sum_of_phase(void) {
    struct header *header = snapshot_take(&(struct phase){.prefix = "", .name = ""}, RANK_SLOT);
    volume sum = {0};
    for (char *at = (char *)(header + 1); at < (char *)header + header->used; at += ((struct record *)at)->size) {
        const struct record *record = (const struct record *)at;
        for (size_t cell = sizeof(struct cells_record); record->type == RECORD_CELLS && cell < record->size; cell += sizeof(struct cell))
            sum += *(const volume *)(at + cell);
    }
    free(header);
    return sum;
}

int main(void) {
    if (!arena_create(&(struct header){.magic = LAYOUT_MAGIC}) || !(world = comm_open_world(0, PEERS)))
        return 2;
    for (uintptr_t key = 1; key <= STEADY_KEYS; key++)
        map_put(&handles, key, key);

    volume sum = {0};
    for (int wave = 0; wave < WAVES; wave++) {
        pthread_t threads[THREADS];
        working = THREADS;
        for (uintptr_t thread = 0; thread < THREADS; thread++)
            pthread_create(&threads[thread], NULL, work, (void *)thread);
        while (working)
            sum += sum_of_phase();
        for (int thread = 0; thread < THREADS; thread++)
            pthread_join(threads[thread], NULL);
    }
    sum += sum_of_phase();
    printf("%lu bytes in %lu messages\n", (unsigned long)sum[BYTES], (unsigned long)sum[MSGS]);
    return 0;
}
