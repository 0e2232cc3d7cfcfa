#include "timer.h"

#include "lock.h"
#include "memo.h"
#include "phase.h"
#include "self.h"
#include "site_record.h"
#include "system.h"

enum { FRESH_CREDIT = 16, MAX_CREDIT = 1024, NS_PER_CREDIT = 2000 };

/* The longest of the kernel's ticks. */
#define COARSE_GAP (SECOND / 100)

static THREAD_LOCAL struct pin {
    uint32_t site, last;
    int64_t since; /* less what the thread had booked */
} pin;

void timer_pin(void) {
    const struct thread_record *thread = tally_shard.thread;
    pin = pin.site ? pin : (struct pin){thread->site, thread->last, thread->since - tally_shard.booked};
    site_forget_all(); /* an armed site would not come to timer_book */
}

void timer_unpin(void) { pin.site = 0; }

static void reopen_pinned(struct thread_record *thread) {
    thread->since = pin.since + tally_shard.booked;
    thread->last = pin.last;
    thread->site = pin.site;
}

static void set_credit(struct site *site, int64_t credit) { site->credit = credit < 0 ? 0 : credit < MAX_CREDIT ? credit : MAX_CREDIT; }

void timer_charge(struct site *site, int credit) { set_credit(site, (int64_t)site->credit - credit); }

void timer_equip(struct site *site) {
    site->calls = tally_cell(cell_key(WORLD_NUMBER, 0, site->number, CELL_CALLS, 0));
    struct thread_record *thread = tally_shard.thread == &shard_no_thread ? thread_record_add() : tally_shard.thread;
    if (thread)
        tally_shard.thread = thread;
    site->time = thread ? tally_cell(cell_key(WORLD_NUMBER, thread->number, site->number, CELL_TIME, 0)) : NULL;
    site->is_timed = site->calls && site->time;
    set_credit(site, FRESH_CREDIT);
}

/* A keeper that dies as soon as it starts must not hold up every call. */
static void replace_keeper(int64_t time) {
    static _Atomic int64_t not_before;
    int64_t due = relaxed(not_before);
    if (time >= due && !locks_held && run_active && atomic_compare_exchange_strong(&not_before, &due, time + SECOND))
        phase_rejoin();
}

static int64_t last_tick(void) { return clock_runs() ? keepers_clock.page.time : coarse_uptime(); }

timer timer_start(struct site *site, bool exactly) {
    if (!clock_runs() && keepers_clock.page.time)
        replace_keeper(coarse_uptime());
    uint64_t word = __atomic_load_n(&keepers_clock.page.word, __ATOMIC_ACQUIRE);
    int64_t began = tally_shard.tick_at_start = last_tick();
    if ((exactly |= site->credit > 0 || pin.site))
        began = uptime();
    site->armed = !exactly && clock_runs() ? word : DISARMED;
    tally_shard.thread->since = began;
    if (!site->is_poll)
        tally_shard.thread->progress = began;
    timer_enter(site);
    return site->armed != DISARMED ? TIMER_TICKS : (timer)(began - tally_shard.booked) % TIMER_COARSE | (exactly ? TIMER_EXACT : TIMER_COARSE);
}

/* A tick lands in a short call by chance. A long call is off by a tick at most. */
static void note_variance(const struct site *site, int64_t time, int64_t gap) {
    uint64_t microseconds = (time < gap ? time : gap) / 1000;
    tally(cell_key(WORLD_NUMBER, 0, site->number, CELL_VARIANCE, 0), microseconds * microseconds);
}

struct measurement timer_book(struct site *site, timer started) {
    bool is_exact = timer_is_exact(started);
    int64_t tick = last_tick(), ticked = tick - tally_shard.tick_at_start, end = is_exact ? uptime() : tick;
    int64_t began = started == TIMER_TICKS ? tally_shard.tick_at_start : timer_began(started);
    tally_shard.tick_at_start = tick;
    int64_t time = end > began ? end - began : 0;
    if (!time && !is_exact) {
        if (started == TIMER_TICKS) /* the calls of a callback have hidden the ticks, which must not go on */
            set_credit(site, FRESH_CREDIT);
        return (struct measurement){0};
    }
    tally_shard.thread->since = end;
    tally_shard.booked += time;
    if (!site->is_poll)
        tally_shard.thread->progress = end;
    cell_add_volume(site->time, (volume){is_exact, time});
    if (pin.site)
        reopen_pinned(tally_shard.thread);
    if (is_exact) {
        set_credit(site, site->credit - 1 + time / NS_PER_CREDIT);
        return (struct measurement){time, ticked};
    }
    int64_t gap = clock_runs() ? keepers_clock.page.longest_gap : COARSE_GAP;
    note_variance(site, time, gap);
    /* What is more than a tick was surely spent in the call. */
    set_credit(site, FRESH_CREDIT + (time > gap ? time - gap : 0) / NS_PER_CREDIT);
    return (struct measurement){time, time};
}
