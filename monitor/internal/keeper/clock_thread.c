#include "clock_thread.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "system.h"

/* The mean gap between ticks. The error falls as the root of their number, so a clock that has
 * ticked for longer needs fewer in a second. prof.Margin knows these too. */
#define SHORTEST_PERIOD (SECOND / 1000)
#define LONGEST_PERIOD (SECOND / 50)
enum { TICKS_IN_AGE = 2000 };

/* A tick that is later than this was not merely waiting for a core. */
#define MAX_LATENESS (SECOND / 50)

/* The clock rests when no thread has asked for it for this long. */
#define DEMAND_LASTS (SECOND / 10)

int clock_claim(struct clock_page *page) {
    static struct robust_list entry;
    static struct robust_list_head head;
    entry.next = &head.list;
    head = (struct robust_list_head){{&entry}, (intptr_t)&page->word - (intptr_t)&entry, NULL};
    page->word = syscall(SYS_gettid);
    return syscall(SYS_set_robust_list, &head, sizeof head);
}

static uint64_t count; /* of ticks */
static int64_t age;    /* the ns for which the clock has ticked */

static int64_t longest_gap(void) {
    int64_t period = age / TICKS_IN_AGE;
    return 2 * (period < SHORTEST_PERIOD ? SHORTEST_PERIOD : period < LONGEST_PERIOD ? period : LONGEST_PERIOD);
}

/* Gaps are uniform up to the longest. The nearer that limit, the likelier a tick, so its weight is
 * the time that was left. That keeps a sum right even if a rank's calls depend on the last tick. */
static void tick_while_wanted(struct clock_page *page) {
    int64_t time = uptime(), next_check = time;
    page->tick_due = time + longest_gap() + MAX_LATENESS;
    while (page->tick_due) {
        int64_t before = time, longest = page->longest_gap = longest_gap(), gap = hash_add(before, count) % longest;
        nanosleep(&(struct timespec){0, gap}, NULL);
        time = uptime();
        int64_t lateness = time - before - gap;
        age += gap;
        page->ticks[++count % TICKS_KEPT] = (struct tick){time, longest - gap + lateness};
        if (time > page->tick_due)
            page->stalled += lateness;
        bool goes_on = time < next_check || __atomic_exchange_n(&page->is_wanted, false, __ATOMIC_SEQ_CST);
        if (time >= next_check)
            next_check = time + DEMAND_LASTS;
        __atomic_store_n(&page->tick_due, goes_on ? time + longest_gap() + MAX_LATENESS : 0, __ATOMIC_RELEASE);
        __atomic_store_n(&page->word, (uint32_t)page->word | count % TICK_COUNTS << 32, __ATOMIC_RELEASE);
    }
}

void clock_run(struct clock_page *page) {
    for (;;) {
        while (!__atomic_load_n(&page->is_wanted, __ATOMIC_SEQ_CST))
            syscall(SYS_futex, &page->is_wanted, FUTEX_WAIT, false, NULL);
        tick_while_wanted(page);
    }
}
