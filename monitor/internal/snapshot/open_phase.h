/* The phase that is under way, which the rank shares with its keeper. */
#ifndef GOMON_OPEN_PHASE_H
#define GOMON_OPEN_PHASE_H

#include "snapshot.h"

extern HIDDEN struct open_phase_record *open_phase;

/* Opens the first phase; false when memory runs out. */
bool open_phase_create(int64_t begin);

/* What follows is for one thread at a time. */

/* Keeps the keeper from cutting, and returns where the phase began and its number. It never waits. */
struct held_phase {
    struct phase_start start;
    int64_t index;
    int slot;
};
struct held_phase open_phase_hold(void);

/* Makes this the open phase. The keeper may cut it, unless it stays held. */
void open_phase_set(struct held_phase phase, bool stays_held);

void open_phase_pause(bool paused);

/* Whether counting has been off at any time since a phase's start. */
static inline bool open_phase_was_paused(struct phase_start start) { return start.pauses % 2 || start.pauses != open_phase->pauses; }

#endif
