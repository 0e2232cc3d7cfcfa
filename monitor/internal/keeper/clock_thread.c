#include "clock_thread.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "system.h"

/* The error falls as the root of the ticks, so a longer run needs fewer in a second. prof.Margin knows these too. */
#define SHORTEST_PERIOD (SECOND / 1000)
#define LONGEST_PERIOD (SECOND / 50)
enum { TICKS_IN_AGE = 2000 };

int clock_claim(struct clock_page *page) {
    static struct robust_list entry;
    static struct robust_list_head head;
    entry.next = &head.list;
    head = (struct robust_list_head){{&entry}, (intptr_t)&page->word - (intptr_t)&entry, NULL};
    page->time = uptime();
    page->longest_gap = 2 * SHORTEST_PERIOD;
    page->word = syscall(SYS_gettid);
    return syscall(SYS_set_robust_list, &head, sizeof head);
}

void clock_tick(struct clock_page *page) {
    const int64_t start = page->time;
    for (uint64_t ticks = 1;; ticks++) {
        int64_t period = (page->time - start) / TICKS_IN_AGE;
        period = period < SHORTEST_PERIOD ? SHORTEST_PERIOD : period < LONGEST_PERIOD ? period : LONGEST_PERIOD;
        /* The jitter keeps a program with a rhythm of its own from falling into step. */
        nanosleep(&(struct timespec){0, period / 2 + hash_add(start, ticks) % period}, NULL);
        int64_t time = uptime();
        if (time - page->time > page->longest_gap)
            page->longest_gap = time - page->time;
        page->time = time;
        __atomic_store_n(&page->word, (uint32_t)page->word | ticks % (1 << 30) << 32, __ATOMIC_RELEASE);
    }
}
