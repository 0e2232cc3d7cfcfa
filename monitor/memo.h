/* Remembers which cell a call's arguments led to, so that a repeat of the call
 * takes one lookup instead of three. Each thread has its own table. */
#ifndef GOMON_MEMO_H
#define GOMON_MEMO_H

#include "tally.h"

enum { MEMO_BITS = 10, MEMO_CALLS = 1024 };

/* The arguments that decide where a call is counted. The words need not be in
 * any normal form: one that differs only misses. */
struct memo_key {
    unsigned call; /* under MEMO_CALLS */
    uintptr_t comm, type;
    int peer;
    int64_t count;
};

struct memo {
    _Alignas(64) uint64_t stamp; /* the epoch plus the call */
    uintptr_t comm, type;
    int peer;
    uint64_t type_size, least_bytes, byte_range; /* the sizes that share the cell */
    struct cell *cell;
};

extern HIDDEN _Atomic uint64_t memo_epoch;
extern HIDDEN struct memo memo_empty_table[1 << MEMO_BITS];

/* Call after any change that could send the same arguments to another cell, or to none. */
void memo_forget_all(void);

INLINE struct memo *memo_slot(struct memo_key key) {
    uint32_t magnitude = 31 ^ __builtin_clz(key.count | 1);
    uint32_t mixed = key.comm + 5 * key.type + (((uint32_t)key.peer + 67 * magnitude) << 12) + key.call * 0x01000193u;
    return &tally_shard.memos[mixed * 0x9e3779b1u >> (32 - MEMO_BITS)];
}

/* Returns whether the memo is of this key, and then sets the size of the message. */
INLINE bool memo_matches(const struct memo *memo, struct memo_key key, uint64_t *bytes) {
    *bytes = key.count * memo->type_size;
    return likely(memo->stamp == relaxed(memo_epoch) + key.call) && likely(memo->comm == key.comm) &&
           likely(memo->type == key.type) && likely(memo->peer == key.peer) &&
           likely(*bytes - memo->least_bytes < memo->byte_range);
}

/* Notes the cell in which this thread counted last. The epoch is that from
 * before the handles were looked up. */
void memo_note(struct memo_key key, uint64_t epoch, uint64_t type_size);

#endif
