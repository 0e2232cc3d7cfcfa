/* The keeper's clock, as a rank sees it. */
#ifndef GOMON_CLOCK_H
#define GOMON_CLOCK_H

#include "base.h"
#include "protocol.h"

/* Without a keeper, it is a page that has stopped. */
extern HIDDEN const struct clock_page *_Atomic clock_page;

static inline bool clock_runs(const struct clock_page *page) { return (uint32_t)page->word < CLOCK_STOPPED; }

/* Takes the page behind a descriptor for the clock. */
void clock_adopt(int fd);

#endif
