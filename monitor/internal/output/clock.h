/* The rank's side of the keeper's clock: the shared page (protocol.h) in which the keeper ticks. */
#ifndef GOMON_CLOCK_H
#define GOMON_CLOCK_H

#include "base.h"
#include "protocol.h"

enum { LARGEST_PAGE = 64 << 10 };

/* The keeper's page is mapped over this, so that a wrapper reads it with one load. Until then it holds zeros. */
extern HIDDEN struct clock_room {
    _Alignas(LARGEST_PAGE) struct clock_page page;
} keepers_clock;

static inline bool clock_keeper_died(void) { return (uint32_t)keepers_clock.page.word & KEEPER_DIED; }
static inline bool clock_keeper_lives(void) { return (uint32_t)keepers_clock.page.word && !clock_keeper_died(); }

/* Maps the page that a keeper has sent. */
void clock_adopt(int fd);

/* Has a living keeper tick, or go on ticking, for a tenth of a second or more. */
void clock_ask_for_ticks(void);

#endif
