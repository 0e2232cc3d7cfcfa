#include "clock.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct clock_room keepers_clock;

void clock_adopt(int fd) {
    const int access = PROT_READ | PROT_WRITE;
    /* On an old kernel, a MAP_FIXED that fails may have unmapped the previous page. */
    if (mmap(&keepers_clock, sizeof keepers_clock.page, access, MAP_SHARED | MAP_FIXED, fd, 0) == MAP_FAILED)
        mmap(&keepers_clock, sizeof keepers_clock.page, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

void clock_ask_for_ticks(void) {
    uint32_t *is_wanted = &keepers_clock.page.is_wanted;
    if (!__atomic_load_n(is_wanted, __ATOMIC_RELAXED) && !__atomic_exchange_n(is_wanted, true, __ATOMIC_SEQ_CST))
        syscall(SYS_futex, is_wanted, FUTEX_WAKE, 1);
}
