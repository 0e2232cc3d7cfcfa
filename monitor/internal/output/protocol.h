/* What a rank and its keeper say to each other. Each request has a connection of
 * its own, so the rank keeps no descriptor that the program could close or pass to a child. */
#ifndef GOMON_PROTOCOL_H
#define GOMON_PROTOCOL_H

#include <stdint.h>

/* Raise it with any change here, or to what the keeper reads of layout.h: the
 * library can be replaced while a job runs. */
enum { PROTOCOL_VERSION = 2 };

enum request_kind {
    /* Watch this rank. Descriptors, as far as it has them: the output's folder, then the
     * counter file and its folder. Strings: the counter file's name, the output's path, the names' suffix;
     * then the spool, the executable and the job's limit there. The output's path or the spool is empty if there is none. */
    REQUEST_JOIN = 1,
    /* Store the snapshot's profile. Descriptor: its folder. String: the file's prefix there.
     * The reply has the file's name if another job has the usual one. */
    REQUEST_STORE,
    /* Reply with the snapshot's text. */
    REQUEST_RENDER,
    /* Keep the snapshot's profile for the job's record in the spool. Only a rank that has joined can ask it. */
    REQUEST_SPOOL,
};

enum { MAX_DESCRIPTORS = 3, MAX_STRINGS = 16384 };

/* The strings follow, each ended by a NUL, and then the snapshot. */
struct request {
    uint32_t version, kind;
    int64_t rank, pid, start; /* who asks, as in its header */
    int64_t interval, age;    /* of timed phases, and the time since the first began, in ns */
    uint64_t wants_clock;
    uint64_t strings_size, snapshot_size;
};

/* The keeper sends a byte BUSY every second, then a byte DONE, the reply and its text.
 * To a rank that joins and wants the clock, DONE brings a descriptor of its page. */
enum { KEEPER_BUSY, KEEPER_DONE };

struct reply {
    int32_t error;       /* an errno, or 0 */
    int32_t timed_error; /* the same for a timed phase since the last reply */
    uint64_t watched;    /* 0 if this keeper does not know the rank */
    uint64_t text_size;
};

/* The keeper stores the time here at jittered intervals, so that a rank can time a call with two loads. */
struct clock_page {
    /* The low half is a robust futex: the id of the thread that ticks, which the kernel
     * replaces with CLOCK_STOPPED when that dies. The high half counts ticks, in 30 bits. */
    volatile uint64_t word;
    volatile int64_t time, longest_gap;
};
enum { CLOCK_STOPPED = 0x40000000 };

/* A timed cut that is later than this skips the numbers that it missed. Within it, they are made up for. */
enum { MAX_TICK_DELAY = 250000000 };

#endif
