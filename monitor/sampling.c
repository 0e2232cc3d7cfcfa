#include "sampling.h"

#include "self.h"

/* The budget is kept as paid_until: the time at which the thread will have paid for all the calls
 * that it has clocked. It starts this far before the run, so a short run is clocked in full. */
#define ALLOWANCE SECOND

/* Debt is how far paid_until lies ahead. It is capped, since a thread with no keeper clocks every call whatever that costs. */
#define MAX_DEBT (SECOND / 10)

enum { MAX_RANGE = 1 << 13 };

void sampling_open_budget(void) { tally_shard.paid_until = self.start_uptime - ALLOWANCE; }

/* Draws skip uniformly from a range whose mean is the calls that the site will make until the debt is paid. Each sample
 * adds to the debt, so the more sites sample, the rarer their samples; a site that is called seldom clocks every call. */
void sampling_draw(struct site *site, int64_t time) {
    if (tally_shard.paid_until > time + MAX_DEBT)
        tally_shard.paid_until = time + MAX_DEBT;
    int64_t calls = 1 + site->drawn - (site->skip > 0 ? site->skip : 0);
    int64_t elapsed = time > site->drawn_at ? time - site->drawn_at : 1;
    int64_t range = 2 * (tally_shard.paid_until - time) * calls / elapsed;
    /* A few calls in a burst say little about the site's rate. */
    int64_t most = site->range < MAX_RANGE / 2 ? 2 * site->range : MAX_RANGE;
    site->range = range < 1 ? 1 : range < most ? range : most;
    site->skip = site->drawn = (hash_add(site->number, time) >> 32) * site->range >> 32;
    site->drawn_at = time;
}
