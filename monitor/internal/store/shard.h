/* What each thread has to itself: the index of its cells, its memos and its sites. */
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

/* One thread's knowledge of one place that calls one function. It is never freed. */
struct site {
    const void *caller;
    uint64_t stamp; /* the epoch plus the call */
    void *next;     /* the function to call */
    uint32_t mark;                /* for the thread's record */
    uint32_t number;              /* for the keys of cells: the function's own if there is no record */
    int64_t skip;                 /* calls to let pass before the next is clocked, while the thread samples */
    struct cell *calls, *time;
    bool is_timed, is_poll, calls_back;
    int32_t range, drawn;          /* how skip was drawn: see sampling.c */
    int64_t since_walk, next_walk; /* ns in its calls since its stack was last due, and at which it is due again */

    /* Whom its last call waited for, as of a number of memo_changes, and the cell of that wait. */
    struct {
        uintptr_t object;
        int peer, kind;
        uint64_t changes;
        struct cell *cell;
    } waited;

    /* The communicator and source of its last receive, as of a number of memo_changes, and their cell. */
    int source;
    uintptr_t comm;
    uint64_t changes;
    struct cell *posted;
    struct cell nowhere; /* stands in where there is no such cell */

    int64_t drawn_at; /* the time at which skip was drawn */

    uint32_t frame_size, return_offset; /* of a function of the Fortran bindings, to get at its caller */
};

enum { SITE_BITS = 10 };

/* No word of the keeper's clock. */
#define NOT_SAMPLING UINT64_MAX

struct memo {
    _Alignas(32) volume message; /* what the latest count adds to the cell */
    uint64_t stamp;              /* the epoch plus the call */
    uintptr_t comm, type;
    int peer, count;
    struct memo *successor; /* the one that was used next, the last time */
    struct cell *cell;
    struct site *site;
    struct comm *identity;
    uint32_t type_size;
    uint32_t least_count, more_counts; /* the counts that share the cell */
};

/* A thread's index of its cells. When the thread ends, the next one inherits it. */
struct shard {
    struct cell **slots;
    unsigned shift;
    size_t count;
    struct cell *unused, *end; /* what is left of the newest block */
    struct cell *last;         /* where the latest message was counted */
    struct memo *memos;
    struct memo *recent_memos[2]; /* by is_sized, since one receive can alternate with many sends */
    struct site **recent_sites;
    struct map *sites;
    struct thread_record *thread;
    uint64_t clock_word; /* as the thread last saw it while it samples its calls, or else NOT_SAMPLING */
    int64_t booked;      /* the ns of all its calls */
    int64_t paid_until;  /* see sampling.c */
};

extern HIDDEN THREAD_LOCAL struct shard tally_shard;

/* What a shard points to until it has tables of its own. */
extern HIDDEN struct cell *shard_no_slots[2];
extern HIDDEN struct memo shard_no_memo;
extern HIDDEN struct site *shard_no_sites[1 << SITE_BITS];
extern HIDDEN struct thread_record shard_no_thread; /* a user-level thread can end its call on a thread that has made none */

/* Gives this thread the shard of one that has ended, if there is any, and has its own passed on in turn. */
void shard_adopt(void);

#endif
