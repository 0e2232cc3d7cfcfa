#include "clock.h"

#include <sys/mman.h>

static const struct clock_page no_clock = {.word = CLOCK_STOPPED};
const struct clock_page *_Atomic clock_page = &no_clock;

/* The page before stays mapped, since another thread may be reading it. */
void clock_adopt(int fd) {
    const struct clock_page *page = mmap(NULL, sizeof *page, PROT_READ, MAP_SHARED, fd, 0);
    if (page != MAP_FAILED)
        clock_page = page;
}
