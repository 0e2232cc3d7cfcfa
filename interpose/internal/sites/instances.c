#include "instances.h"

#include "self.h"
#include "stopwatch.h"

enum {
    ALL_KEPT = 16,
    /* After collective N the gap is at most N / DENSITY, or N on a large communicator. Of a million, that keeps about 190 or 40. */
    DENSITY = 8,
    LARGE_COMM = 1024,
    MAX_KEPT = 16384, /* on one rank */
};

uint64_t instance_choose_next(struct comm *comm) {
    uint64_t number = comm->collectives;
    bool is_large = comm->shape.members->size > LARGE_COMM || comm_peer_count(comm) > LARGE_COMM;
    uint64_t longest_gap = number < ALL_KEPT ? 1 : is_large ? number : number / DENSITY;
    comm->next_sampled = number + 1 + hash_add(0, number) % longest_gap;
    /* The only member of a communicator waits for nobody. */
    if (number > INT32_MAX || (comm->shape.members->size == 1 && !comm->shape.remote)) {
        comm->next_sampled = UINT64_MAX;
        return 0;
    }
    return number;
}

void instance_keep(const struct comm *comm, uint64_t number, const struct site *site, struct timer started, int64_t time) {
    static atomic_int kept;
    if (!time || relaxed(kept) >= MAX_KEPT)
        return;
    kept++;
    struct cell *cell = tally_cell(cell_key(relaxed(comm->number), number, site->number, CELL_INSTANCE, 0));
    if (cell) /* on the monotonic clock, since hosts differ about the length of a suspension */
        *(volatile volume *)&cell->volume = (volume){timer_began(started) - time + stopwatch.stopped - self.start_uptime, time};
}
