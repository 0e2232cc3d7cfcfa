#include "ticks.h"

#include "clock.h"
#include "open_phase.h"
#include "shard.h"
#include "stopwatch.h"

/* The clocks at the thread's last ticks_begin_sampling. */
static THREAD_LOCAL struct {
    int64_t time, stopped, stalled;
} began;

static uint64_t clock_word(void) { return __atomic_load_n(&keepers_clock.page.word, __ATOMIC_ACQUIRE); }
static int64_t tick_due(void) { return __atomic_load_n(&keepers_clock.page.tick_due, __ATOMIC_ACQUIRE); }

bool ticks_begin_sampling(int64_t time) {
    uint64_t word = clock_word();
    if (!clock_keeper_lives())
        return false;
    clock_ask_for_ticks();
    if (time + stopwatch.stopped > tick_due())
        return false;
    began.time = time;
    began.stopped = stopwatch.stopped;
    began.stalled = keepers_clock.page.stalled;
    tally_shard.clock_word = word;
    return true;
}

/* The ticks since sampling began; 0 if another keeper has taken over. */
static uint64_t ticks_since(void) {
    uint64_t word = clock_word(), before = tally_shard.clock_word;
    bool is_same_clock = (uint32_t)word == (uint32_t)before || (uint32_t)word & KEEPER_DIED;
    return is_same_clock ? ((word >> 32) - (before >> 32)) % TICK_COUNTS : 0;
}

void ticks_end_sampling(int64_t time) {
    int64_t elapsed = time - began.time, unseen = 0;
    if (elapsed > SHORT_CALL) {
        bool is_overdue = time + stopwatch.stopped > tick_due();
        if (ticks_since())
            unseen = keepers_clock.page.stalled - began.stalled - (stopwatch.stopped - began.stopped);
        else if (is_overdue || clock_word() != tally_shard.clock_word)
            unseen = elapsed;
    }
    if (unseen > 0)
        __atomic_add_fetch(&timer_record->lapses.unseen, unseen < elapsed ? unseen : elapsed, __ATOMIC_RELAXED);
    tally_shard.clock_word = NOT_SAMPLING;
}

/* The call began after sampling did, and before the first tick since then. */
struct estimate ticks_estimate(int64_t end) {
    const struct clock_page *page = &keepers_clock.page;
    struct tick first = page->ticks[((tally_shard.clock_word >> 32) + 1) % TICKS_KEPT];
    atomic_thread_fence(memory_order_acquire);
    uint64_t count = ticks_since();
    if (count == 0)
        return (struct estimate){0};
    /* The first tick's entry is overwritten, or the job was suspended. Either way, an error of one gap between ticks hardly matters. */
    if (count >= TICKS_KEPT || stopwatch.stopped != began.stopped)
        return (struct estimate){end - SHORT_CALL - began.time, page->longest_gap / 2};
    int64_t rest = end - SHORT_CALL - (first.time - stopwatch.stopped);
    return rest > 0 ? (struct estimate){first.weight + rest, first.weight} : (struct estimate){0};
}
