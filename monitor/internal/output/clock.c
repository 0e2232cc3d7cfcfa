#include "clock.h"

#include <sys/mman.h>

struct clock_room keepers_clock;

void clock_adopt(int fd) {
    /* An old kernel that fails may have taken the page before away. */
    if (mmap(&keepers_clock, sizeof keepers_clock.page, PROT_READ, MAP_SHARED | MAP_FIXED, fd, 0) == MAP_FAILED)
        mmap(&keepers_clock, sizeof keepers_clock.page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}
