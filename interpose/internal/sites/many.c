#include "many.h"

#include "sampling.h"

/* Looking up this many requests, or copying this many, costs as much as clocking a call. */
enum { REQUESTS_PER_CALL = 4, COPIES_PER_CALL = 64 };

request_id *many_copy_ids(int count, const void *requests) {
    request_id *ids = malloc(count * sizeof *ids);
    for (int i = 0; ids && i < count; i++)
        ids[i] = handle_at(requests, i);
    sampling_charge(count / COPIES_PER_CALL);
    timer_restart();
    return ids;
}

/* The requests as they were before the call. The thread's record has them, unless they did not fit or an MPI call in a
 * callback has overwritten them. That leaves the copy from before_many, or NULL if it made none. */
static const request_id *ids_of(const struct waiting *waiting, int count) {
    const struct thread_record *thread = tally_shard.thread;
    bool is_recorded = count <= MAX_AWAITED && thread->last == waiting->site->mark && thread->request_count == count;
    return is_recorded ? thread->requests : waiting->ids;
}

static bool is_same(struct awaited a, struct awaited b) { return a.kind == b.kind && a.object == b.object && a.peer == b.peer; }

/* Attributes a wait for all the requests, whose statuses start at index. If they have one known peer, it gets the time.
 * Otherwise the time goes to an unknown peer, and each request's peer becomes a candidate. */
static void attribute_to_all(struct site *site, const request_id *ids, int count, const void *statuses, int index, int64_t time) {
    struct awaited sole = NOBODY_AWAITED;
    bool is_ambiguous = false;
    for (int i = 0; i < count && !is_ambiguous; i++) {
        struct awaited next = awaited_by(ids[i], statuses, index + i);
        if (next.peer != NOBODY) {
            is_ambiguous = next.peer == PEER_ANY || (sole.peer != NOBODY && !is_same(sole, next));
            sole = next;
        }
    }
    wait_attribute(site, is_ambiguous ? NOBODY_AWAITED : sole, time);
    for (int i = 0; i < count && is_ambiguous; i++) {
        struct awaited next = awaited_by(ids[i], statuses, index + i);
        if (next.peer != NOBODY)
            wait_add_candidate(site, next, time);
    }
}

void many_attribute(struct waiting waiting, int64_t time, int count, const int *completed, int completed_count, const void *statuses) {
    const request_id *ids = ids_of(&waiting, count);
    if (!ids)
        return wait_attribute(waiting.site, NOBODY_AWAITED, time);
    sampling_charge((completed_count ?: count) / REQUESTS_PER_CALL);
    if (!completed_count)
        attribute_to_all(waiting.site, ids, count, statuses, 0, time);
    for (int i = 0; i < completed_count; i++)
        attribute_to_all(waiting.site, ids + completed[i], 1, statuses, i, time / completed_count);
}
