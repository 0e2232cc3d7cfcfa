/* The phase that is under way, which the rank shares with its keeper. */
#ifndef GOMON_OPEN_PHASE_H
#define GOMON_OPEN_PHASE_H

#include "base.h"
#include "layout.h"

extern HIDDEN struct open_phase_record *open_phase;
extern HIDDEN struct timer_record *timer_record;

/* Opens the first phase; false when memory runs out. */
bool open_phase_create(int64_t begin);

/* The lapses of the run so far. Any thread, and the keeper, may be adding to them. */
static inline struct lapses lapses_so_far(void) {
    const struct lapses *lapses = &timer_record->lapses;
    return (struct lapses){__atomic_load_n(&lapses->stopped, __ATOMIC_RELAXED), __atomic_load_n(&lapses->unseen, __ATOMIC_RELAXED)};
}

/* What follows is for one thread at a time. */

/* Stops the keeper from ending the phase, and returns the phase's start and number. It never waits. */
struct held_phase {
    struct phase_start start;
    int64_t index;
    int slot;
};
struct held_phase open_phase_hold(void);

/* Makes this the open phase. The keeper may end it, unless it stays held. */
void open_phase_set(struct held_phase phase, bool stays_held);

void open_phase_pause(bool paused);

/* Whether counting has been off at any time since a phase's start. */
static inline bool open_phase_was_paused(struct phase_start start) { return start.pauses % 2 || start.pauses != open_phase->pauses; }

#endif
