/* The flags that say how to read the run's counts, such as that some were lost. */
#ifndef GOMON_FLAGS_H
#define GOMON_FLAGS_H

#include "base.h"
#include "layout.h"

/* The FLAG_ bits that every profile of the run has. */
extern HIDDEN _Atomic uint32_t run_flags;

/* Notes that internal traffic is watched too. */
void run_observe_internal(void);

/* Adds one of the FLAG_ bits to every profile from now on. */
void run_set_flag(uint32_t flag);

/* Notes that memory ran out, so that no profile passes for exact. */
COLD void run_lose_counts(void);

#endif
