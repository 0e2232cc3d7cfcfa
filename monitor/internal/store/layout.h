/* The layout of a counter file, version 1: a header, then a log of records.
 * The live counters and the snapshot of a phase both have it. Package counters
 * reads it, and docs/counter-file.md specifies it. */
#ifndef GOMON_LAYOUT_H
#define GOMON_LAYOUT_H

#include <stdint.h>

#define LAYOUT_MAGIC "GOMONCTR"
enum { LAYOUT_VERSION = 1, RECORD_ALIGN = 64, NAME_SIZE = 128, CELLS_PER_BLOCK = 127 };

/* The bits of prof.Flags. */
enum {
    FLAG_LAST = 1,
    FLAG_CUT_SHORT = 2,
    FLAG_PAUSED = 4,
    FLAG_LOSSY = 8,
    FLAG_FOLDED = 16,
    FLAG_COMPACT = 32,
    FLAG_NUMBERED = 64,
};

/* The bits of prof.Kinds. */
enum { OBSERVED_CALLS = 7, OBSERVED_INTERNAL = 8 };

struct header {
    char magic[8];
    uint32_t version, flags, observed;
    int32_t rank, size, pid;
    int64_t start; /* ns since 1970 */
    uint64_t used; /* bytes that hold whole records, this header included */
    uint64_t reserved[2];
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
};

struct record {
    uint32_t type, size;
};

/* RUN: job, host, command, library, tool, prefix, and Slurm's job, array task and step.
 * FUNCTIONS: names, by number. */
struct text_record {
    struct record record;
    char strings[];
};

enum { FOREIGN = -1 };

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

struct comm_record {
    struct record record;
    uint64_t id;              /* 0 for a bare rank map, as internal traffic has */
    uint32_t members, remote; /* groups; remote is 0 for an intracommunicator */
    char name[NAME_SIZE];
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
};

/* Peers of collective cells that are not ranks. Each of these cells counts
 * calls; a collective cell with a real rank does not. */
enum {
    PEER_ALL = -2,    /* the bytes went to each peer */
    PEER_HIGHER = -3, /* to each member after this rank */
    PEER_SUM = -4,    /* the call's total; other cells have its share per peer */
    PEER_NONE = -5,   /* the call was made, but the root records its traffic */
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

/* A cell with no messages is unused. */
struct cells_record {
    struct record record;
    _Alignas(32) struct cell cells[];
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
_Static_assert(sizeof(struct cell) == 32 && sizeof(struct cells_record) == 32, "version 1 is frozen");

static inline uint64_t record_size(uint64_t bytes) { return (bytes + RECORD_ALIGN - 1) / RECORD_ALIGN * RECORD_ALIGN; }

#endif
