/* Cuts the run into phases and writes them.
 *
 * A program that uses the MPI_T variable chooses each phase's prefix. Any other
 * trigger makes the run *numbered*: from then on every phase is written, as
 * phase_N beside the whole-run files, so that the phases add up to the run. */
#ifndef GOMON_PHASE_H
#define GOMON_PHASE_H

#include "base.h"

/* Call once the arena exists; false when memory runs out. */
bool phase_create(void);

/* Registers with the keeper, and starts or resumes timed phases. */
void phase_start_run(void);

/* Registers with a new keeper, after the death of the last. */
void phase_rejoin(void);

/* Ends the phase and writes it under the prefix, unless that is empty. In a
 * numbered run the prefix only names the phase. */
void phase_flush(const char *prefix);

/* Ends the phase, and gives the next one the name; with NULL, the same name. */
void phase_next(const char *name);

void phase_pause(bool paused);

/* Call before and after MPI_Finalize or MPI_Session_finalize, whose time the measures leave out. */
void phase_set_finalizing(bool finalizing);

/* Writes the last phase and the whole run. Returns whether the latter is safely stored. */
bool phase_end_run(void);

/* World collectives until GOMON_EVERY ends the phase; 0 if it is not set. */
extern HIDDEN _Atomic int64_t phase_countdown;

void phase_count_down(void);

#endif
