/* A *memo* caches the cell that a call's arguments led to, so that a repeat of the call takes one lookup instead
 * of three. Programs loop, so a memo also points to the memo that came after it, and a call that comes in the
 * same order needs no lookup. Each thread has its own table. Advancing the epoch invalidates all memos at once. */
#ifndef GOMON_MEMO_H
#define GOMON_MEMO_H

#include "tally.h"

/* The peer of a call that has no such argument. It is outside the range of int, so the compiler drops the comparison. */
#define MEMO_NO_PEER INT64_MIN

/* The arguments that decide where a call is counted. Handles are taken as passed: garbage in their upper half only causes a miss. */
struct memo_key {
    unsigned call; /* the wrapper's number, under MEMO_CALLS */
    bool is_sized; /* false if the call has no type or count */
    uintptr_t comm, type;
    int64_t peer, count;
    const void *caller;
};

extern HIDDEN _Atomic uint64_t memo_epoch;

/* Call after any change that could send the same arguments to another cell, or to none. */
void memo_forget_all(void);

/* The same for a change to one handle. Only if many memos depend on it are all forgotten. */
void memo_forget(uintptr_t handle);

/* How often memo_forget or memo_forget_all has been called. */
extern HIDDEN _Atomic uint64_t memo_changes;

/* Sites have an epoch of their own, since they do not depend on handles. */
extern HIDDEN _Atomic uint64_t site_epoch;

/* Call after any change to where a call goes, or to whether it counts. It forgets the memos too. */
void site_forget_all(void);

/* A small number that is the same for counts of the same length in bits. */
INLINE size_t magnitude(uint32_t count) {
#ifdef __x86_64__
    /* The compiler would choose bsr, which is microcode on AMD's processors. Those
     * too old for lzcnt run it as bsr, whose answer serves as well. */
    size_t bits = count;
    __asm__("lzcnt %k0, %k0" : "+r"(bits) : : "cc");
    return bits;
#else
    return __builtin_clz(count | 1);
#endif
}

INLINE struct memo *memo_home(struct memo_key key) {
    uint32_t mixed = key.comm + 8 * key.type + ((uint32_t)key.peer << 12) + (uintptr_t)key.caller + key.call * 0x01000193u;
    return &tally_shard.memos[(mixed * 0x9e3779b1u >> (32 - MEMO_BITS)) + (key.is_sized ? magnitude(key.count) : 0)];
}

/* Whether the memo matches the key in all but the count. */
INLINE bool memo_is_like(const struct memo *memo, struct memo_key key) {
    return likely(memo->stamp == relaxed(memo_epoch) + key.call) && likely(memo->comm == key.comm) &&
           (!key.is_sized || likely(memo->type == key.type)) && (key.peer == MEMO_NO_PEER || likely(memo->peer == key.peer)) &&
           likely(memo->site->caller == key.caller);
}

/* The successor of the last memo used, if it matches the key with its count, or else NULL. */
INLINE struct memo *memo_expected(struct memo_key key) {
    struct memo *memo = tally_shard.recent_memos[key.is_sized]->successor;
    if (!memo_is_like(memo, key) || (key.is_sized && unlikely(memo->count != key.count)))
        return NULL;
    return tally_shard.recent_memos[key.is_sized] = memo;
}

/* Makes the memo, with the key's count, the successor of the last memo used. */
INLINE struct memo *memo_follow(struct memo *memo, struct memo_key key) {
    struct memo **recent = &tally_shard.recent_memos[key.is_sized];
    memo->count = key.count;
    memo->message = (volume){1, (uint64_t)key.count * memo->type_size};
    return *recent = (*recent)->successor = memo;
}

/* Looks the key up in the table; NULL if it has no memo. */
INLINE struct memo *memo_find(struct memo_key key) {
    if (unlikely(!tally_shard.memos))
        return NULL;
    struct memo *home = memo_home(key);
    for (struct memo *memo = home; memo < home + MEMO_WAYS && memo->stamp >= relaxed(memo_epoch); memo++)
        if (memo_is_like(memo, key) && (!key.is_sized || likely((uint64_t)key.count - memo->least_count <= memo->more_counts)))
            return memo_follow(memo, key);
    return NULL;
}

/* Caches the cell in which this thread counted the call. Pass memo_changes as it was before the handles were looked up. */
void memo_note(const struct memo_key *key, uint64_t changes, struct cell *cell, uint64_t type_size, struct site *site,
               struct comm *identity);

#endif
