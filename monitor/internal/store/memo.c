#include "memo.h"

#include <sys/mman.h>

/* It starts above 0, so that an empty memo matches nothing. */
_Atomic uint64_t memo_epoch = MEMO_CALLS, site_epoch = MEMO_CALLS;

void memo_forget_all(void) { memo_epoch += MEMO_CALLS; }

void site_forget_all(void) {
    site_epoch += MEMO_CALLS;
    memo_forget_all();
}

/* The first slot that is out of date, or else each in turn. */
static struct memo *vacancy(struct memo *home, uint64_t epoch) {
    static THREAD_LOCAL unsigned turn;
    for (struct memo *memo = home; memo < home + MEMO_WAYS; memo++)
        if (memo->stamp < epoch)
            return memo;
    return home + turn++ % MEMO_WAYS;
}

void memo_note(const struct memo_key *key, uint64_t epoch, struct cell *cell, uint64_t type_size, struct site *site,
               struct comm *identity) {
    if (type_size > UINT32_MAX || (uint64_t)key->count > UINT32_MAX || memo_find(*key, &(uint64_t){0}))
        return;
    if (unlikely(tally_shard.memos == memo_empty_table)) {
        /* Zeroed and aligned, and only the pages in use take memory. */
        void *table = mmap(NULL, sizeof memo_empty_table, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (table == MAP_FAILED)
            return;
        tally_shard.memos = table;
    }
    /* The cell takes sizes from a power of two up to the next, or only 0. */
    uint64_t smallest = cell->key.bucket ? (uint64_t)1 << (cell->key.bucket - 1) : 0, least = 0, most = UINT32_MAX;
    if (type_size) {
        least = (smallest + type_size - 1) / type_size;
        most = smallest ? (2 * smallest - 1) / type_size : 0;
    }
    most = most < UINT32_MAX ? most : UINT32_MAX;
    *vacancy(memo_home(*key), epoch) =
        (struct memo){epoch + key->call, key->comm, key->type, key->peer, type_size, least, most - least, cell, site, identity};
}
