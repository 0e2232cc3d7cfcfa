/* The layout of a counter file, version 3: a header, then a log of records.
 * The live counters and the snapshot of a phase both have it. Package counters
 * reads it, and its doc.go specifies it. */
#ifndef GOMON_LAYOUT_H
#define GOMON_LAYOUT_H

#include <stdint.h>

#define LAYOUT_MAGIC "GOMONCTR"
enum { LAYOUT_VERSION = 3, RECORD_ALIGN = 64, NAME_SIZE = 128, CELLS_PER_BLOCK = 127 };

/* The bits of prof.Flags. */
enum {
    FLAG_LAST = 1,
    FLAG_CUT_SHORT = 2,
    FLAG_PAUSED = 4,
    FLAG_LOSSY = 8,
    FLAG_FOLDED = 16,
    FLAG_COMPACT = 32,
    FLAG_NUMBERED = 64,
    FLAG_OVERFLOW = 256,
};

/* The bits of prof.Kinds. */
enum { OBSERVED_CALLS = 7, OBSERVED_INTERNAL = 8 };

struct header {
    char magic[8];
    uint32_t version, flags, observed;
    int32_t rank, size, pid;
    int64_t start; /* ns since 1970 */
    uint64_t used; /* bytes that hold whole records, this header included */
    int64_t start_uptime; /* the same moment on the monotonic clock; 0 if time is not measured */
    uint32_t has_cancelled; /* 1 once a request has been */
    uint32_t is_threaded; /* 1 under MPI_THREAD_MULTIPLE */
};

enum record_type {
    RECORD_PAD = 1,
    RECORD_RUN,
    RECORD_FUNCTIONS,
    RECORD_GROUP,
    RECORD_COMM,
    RECORD_CELLS,
    RECORD_PHASE,
    RECORD_OPEN_PHASE,
    RECORD_BASELINE,
    RECORD_OBJECT,
    RECORD_SITE,
    RECORD_THREAD,
    RECORD_REQUESTS,
    RECORD_COMM_STATE,
    RECORD_TIMER,
    RECORD_SPOOL, /* strings: the spool, the executable, the job's limit there; "only" if the user has asked for no output */
};

struct record {
    uint32_t type, size;
};

/* RUN: job, host, command, library, tool, prefix, Slurm's job, array task, step and restart count, and launch.
 * FUNCTIONS: names, by number. OBJECT: path, id. */
struct text_record {
    struct record record;
    char strings[];
};

enum { FOREIGN = -1 };

/* The record of MPI_COMM_WORLD comes first. Cells that need no communicator name that. */
enum { WORLD_NUMBER = 1 };

/* It marks the number of a communicator that has no record. No cell has such a number. */
enum { UNLISTED_BIT = 1 << 30 };

/* World ranks in arithmetic progression; {FOREIGN, n, 0} for other worlds. */
struct span {
    int32_t first, count, step;
};

/* Groups and communicators are numbered from 1, in the order of the log. */
struct group_record {
    struct record record;
    uint32_t span_count;
    struct span spans[];
};

enum { WORLD_ID = 1, SHARED_ID };

struct comm_record {
    struct record record;
    uint64_t id;              /* 0 for a bare rank map, as internal traffic has */
    uint32_t members, remote; /* groups; remote is 0 for an intracommunicator */
    char name[NAME_SIZE];
};

/* An object's number, from 1 in the order of the log or 0 for none, and below it an offset there. */
typedef uint64_t place;
enum { PLACE_OFFSET_BITS = 48, MAX_FRAMES = 22, NO_PLACE = 1 /* outside any object, or past the limits */ };

/* With one frame it is a call site, and with more a way to one. A cell names it in place of a
 * function: by SITE_BIT and its number, from 1 in the order of the log. */
struct site_record {
    struct record record;
    uint32_t function, frame_count;
    place frames[];
};
#define SITE_BIT UINT32_C(0x80000000)

/* What a call or a request waits for. */
enum await {
    AWAIT_UNKNOWN,
    AWAIT_SEND,
    AWAIT_RECEIVE,
    AWAIT_PROBE,
    AWAIT_COLLECTIVE,
    AWAIT_FENCE,
    AWAIT_LOCK,
    AWAIT_WINDOW,
    AWAIT_EXCHANGE, /* a receive and a send */
    AWAIT_REQUESTS,
};
enum { AWAIT_SHIFT = 28 };

/* It starts as a cell's key does. With no communicator it stands for nothing. */
struct envelope {
    uint32_t comm;
    int32_t peer; /* if negative, any source or no process; of a collective, the root */
    int32_t tag;  /* of a collective or fence, its number */
};

/* The low half of a request's handle, which is all of it in some ABIs and tells requests apart in any. */
typedef uint32_t request_id;

enum { MAX_AWAITED = 64, LAST_SENT = 32, REQUEST_BITS = 11 };
#define REQUEST_HASH UINT32_C(0x9e3779b1)

/* Only in live counters, like the next two: the call that a thread is in, or last made. */
struct thread_record {
    struct record record;
    uint32_t number;
    volatile uint32_t site; /* 0 outside MPI */
    volatile int64_t since; /* its latest reading of the stopwatch, which for a call that is not clocked is up to a tick early */
    int64_t progress;       /* the same for its last call that was no poll, but on the monotonic clock */
    volatile uint32_t last; /* the site's number without SITE_BIT, and from AWAIT_SHIFT up what it waits for */
    int32_t request_count;
    struct envelope awaited, also_sent;
    request_id requests[MAX_AWAITED]; /* 0 for one that is known to be complete */
    struct envelope sent[LAST_SENT];  /* by the peer's low bits */
};

struct request_note {
    request_id request;
    uint32_t site;
    struct envelope envelope;
    uint8_t await;
    uint8_t kind; /* one of the CELL_WAIT_ kinds, or 0 if it waits for nobody that gomon knows */
    uintptr_t object; /* the handle of the communicator or window */
};

/* By a hash of the request. */
struct requests_record {
    struct record record;
    request_id null_request;
    _Alignas(32) struct request_note notes[1 << REQUEST_BITS];
};

struct comm_state_record {
    struct record record;
    uint32_t comm, last_site;
    uint64_t collectives, fences;
};

enum cell_kind {
    CELL_P2P = 1,
    CELL_RMA_OUT,
    CELL_RMA_IN,
    CELL_INTERNAL,
    CELL_O2A,
    CELL_A2O,
    CELL_A2A,
    CELL_A2A_IN,

    /* The rest belong to a site. In place of messages and bytes they hold: */
    CELL_CALLS,    /* calls that no cell above counts, and their bytes */
    CELL_TIME,     /* calls that were clocked, and the ns of all; the peer is the thread */
    CELL_VARIANCE, /* estimates that went into that time, and their variance in square microseconds */
    CELL_STACK,    /* samples of this stack, and the ns that they stand for */
    CELL_WAIT_P2P, /* calls that were measured, and their ns */
    CELL_WAIT_RMA,
    CELL_WAIT_COLL,
    CELL_INSTANCE, /* one collective's start after the run's, and its ns; the peer is its number */

    /* These have no site, and are only in live counters. */
    CELL_POSTED, /* receives; the peer of those from any source is PEER_ALL */
    CELL_LOCKS,  /* locks of the peer's windows, and unlocks */

    /* Of a site: a mark of its latest call, and the ns of its unknown waits that may have been for the peer. */
    CELL_CANDIDATE,
};

/* Peers of collective cells that are not ranks. Each of these cells counts
 * calls; a collective cell with a real rank does not. */
enum {
    PEER_ALL = -2,    /* the bytes went to each peer */
    PEER_HIGHER = -3, /* to each member after this rank */
    PEER_SUM = -4,    /* the call's total; other cells have its share per peer */
    PEER_NONE = -5,   /* the call was made, but the root records its traffic */
    PEER_UNKNOWN = -6, /* of a wait */
    PEER_ANY = -7,     /* of a candidate: the sender of a receive from any source */
};

/* Messages, then bytes. One store updates both, so that neither a kill nor a
 * snapshot finds them apart. */
typedef uint64_t volume __attribute__((vector_size(16)));
enum { MSGS, BYTES };

union cell_key {
    struct {
        uint32_t comm;
        int32_t peer; /* a rank in the communicator */
        uint32_t function;
        uint16_t kind, bucket;
    };
    uint64_t words[2];
};

struct cell {
    volume volume;
    union cell_key key;
};

/* A cell that holds two zeros is unused. */
struct cells_record {
    struct record record;
    _Alignas(32) struct cell cells[];
};

/* The ns that are in no call's time. */
struct lapses {
    int64_t stopped; /* the job was suspended */
    int64_t unseen;  /* a thread relied on the keeper's ticks, and none came: it may have been in MPI or not */
};

/* Once, and in live counters before the open phase. A snapshot's has the lapses of its phase. */
struct timer_record {
    struct record record;
    struct lapses lapses;
    int64_t last_reading; /* of the stopwatch by any thread, on the monotonic clock, to within a millisecond */
};

/* Only in snapshots. The strings are the prefix and the name. */
struct phase_record {
    struct record record;
    int64_t index, begin, end;
    char strings[];
};

/* The rank and its keeper both end phases, and either may die or stop while it does.
 * So each notes where the next phase begins in a slot of its own, and then points
 * the state at that slot. The keeper has two, and never writes to the one in force. */
enum { RANK_SLOT, SLOTS = 3 };

/* The state is the slot in force, these bits, and from STATE_INDEX up the phase's number. */
enum {
    STATE_SLOT = 3,
    STATE_HELD = 4, /* by the rank, which is cutting or has ended: the keeper must not cut */
    STATE_INDEX = 8,
};

struct phase_start {
    int64_t time;
    uint64_t ticks;  /* how many intervals had ended */
    uint64_t pauses; /* as below */
    struct lapses lapses; /* of the run until then */
};

/* Only in live counters, once, before any cells. */
struct open_phase_record {
    struct record record;
    uint64_t state;
    uint64_t pauses; /* how often counting was turned off or on again: odd while it is off */
    uint64_t kept;   /* 1 while the rank counts on a keeper */
    struct phase_start starts[SLOTS];
    char name[NAME_SIZE];
};

/* Only in live counters, before each record of cells: what they held when the open
 * phase began. It has the keeper's slots only if phases are timed. */
struct baseline_record {
    struct record record;
    volume slots[][CELLS_PER_BLOCK];
};

_Static_assert(sizeof(struct header) == RECORD_ALIGN, "records follow the header");
_Static_assert(sizeof(struct cell) == 32 && sizeof(struct cells_record) == 32, "cells are frozen");

static inline uint64_t record_size(uint64_t bytes) { return (bytes + RECORD_ALIGN - 1) / RECORD_ALIGN * RECORD_ALIGN; }

#endif
