#include "open_phase.h"

#include "arena.h"

struct open_phase_record *open_phase;
struct timer_record *timer_record;

bool open_phase_create(int64_t begin) {
    arena_lock();
    timer_record = arena_append(RECORD_TIMER, sizeof *timer_record);
    if (timer_record && (open_phase = arena_append(RECORD_OPEN_PHASE, sizeof *open_phase)))
        open_phase_set((struct held_phase){{.time = begin}, 1, RANK_SLOT}, false);
    arena_unlock();
    return open_phase;
}

struct held_phase open_phase_hold(void) {
    uint64_t state = __atomic_fetch_or(&open_phase->state, STATE_HELD, __ATOMIC_SEQ_CST);
    return (struct held_phase){open_phase->starts[state & STATE_SLOT], state / STATE_INDEX, state & STATE_SLOT};
}

void open_phase_set(struct held_phase phase, bool stays_held) {
    open_phase->starts[phase.slot] = phase.start;
    __atomic_store_n(&open_phase->state, phase.index * STATE_INDEX | phase.slot | (stays_held ? STATE_HELD : 0), __ATOMIC_SEQ_CST);
}

void open_phase_pause(bool paused) {
    if (open_phase->pauses % 2 != paused)
        __atomic_add_fetch(&open_phase->pauses, 1, __ATOMIC_SEQ_CST);
}
