/* What each thread has to itself: the index of its cells, and its memos. */
#ifndef GOMON_SHARD_H
#define GOMON_SHARD_H

#include "base.h"
#include "layout.h"

enum {
    MEMO_CALLS = 1024,
    MEMO_BITS = 10,
    MEMO_WAYS = 4, /* a key is in its home slot or one of the next */
    MEMO_MAX_MAGNITUDE = 32,
    MEMO_SLOTS = (1 << MEMO_BITS) + MEMO_MAX_MAGNITUDE + MEMO_WAYS,
};

struct memo {
    _Alignas(64) uint64_t stamp; /* the epoch plus the call */
    uintptr_t comm, type;
    const void *caller;
    int peer;
    uint32_t type_size;
    uint64_t least_bytes, most_bytes; /* the sizes that share the cell */
    struct cell *cell;
};

/* A thread's index of its cells. When the thread ends, the next one inherits it. */
struct shard {
    struct cell **slots;
    unsigned shift;
    size_t count;
    struct cell *unused, *end; /* what is left of the newest block */
    struct cell *last;         /* where the latest message was counted */
    struct memo *memos;
};

extern HIDDEN THREAD_LOCAL struct shard tally_shard;

/* What a shard points to until it has tables of its own. */
extern HIDDEN struct cell *shard_no_slots[2];
extern HIDDEN struct memo memo_empty_table[MEMO_SLOTS];

/* Gives this thread the shard of one that has ended, if there is any, and has its own passed on in turn. */
void shard_adopt(void);

#endif
