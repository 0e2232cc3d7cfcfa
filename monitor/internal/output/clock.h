/* The keeper's clock, as a rank sees it. */
#ifndef GOMON_CLOCK_H
#define GOMON_CLOCK_H

#include "base.h"
#include "protocol.h"

enum { LARGEST_PAGE = 64 << 10 };

/* The keeper's page is mapped over this, so that a wrapper reads it with one load. Until then it holds zeros. */
extern HIDDEN struct clock_room {
    _Alignas(LARGEST_PAGE) struct clock_page page;
} keepers_clock;

static inline bool clock_runs(void) { return (uint32_t)keepers_clock.page.word - 1 < CLOCK_STOPPED - 1; }

/* Takes the page behind a descriptor for the clock. */
void clock_adopt(int fd);

#endif
