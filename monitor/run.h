/* The life of the monitor in one process, from MPI's start to its end. */
#ifndef GOMON_RUN_H
#define GOMON_RUN_H

#include "base.h"

struct run {
    int rank, size;
    int64_t start;
    char *job;
    bool spawned;
    _Atomic uint32_t flags; /* those that every profile of the run has */
};

extern HIDDEN struct run run;

/* True while MPI is in use and the counters exist. Never true in a forked child. */
extern HIDDEN atomic_bool run_active;

struct run_description {
    int rank, size;
    bool spawned;
    const char *library;
    const char *const *functions; /* the names of the numbers in cell keys */
    size_t function_count;
};

/* Creates the counters; false if the process goes unmonitored, by choice or not. */
bool run_create(const struct run_description *description);

/* Starts counting. With MPI sessions this can follow run_finish, and the
 * counts then carry on. */
void run_start(void);

/* Writes the whole-run profile. */
void run_finish(void);

/* Notes that internal traffic is watched too. */
void run_observe_internal(void);

/* Adds one of the FLAG_ bits to every profile from now on. */
void run_set_flag(uint32_t flag);

/* Notes that memory ran out, so that no profile passes for exact. */
COLD void run_lose_counts(void);

#endif
