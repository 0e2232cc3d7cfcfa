#include "watch.h"

#include <stdlib.h>

#include "handlers_gen.h"
#include "sampling.h"
#include "state.h"

/* Both libraries spin while they wait, so polling hardly differs. It ends all the same, in case one would sleep. */
#define MAX_POLLING (SECOND / 40)

struct watched {
    struct request_note note;
    bool is_open;
    int64_t time;
};

struct watch {
    int count;
    bool has_unknown; /* a request that gomon knows nothing of, and so does not touch */
    bool has_persistent_receive;
    int64_t shared;   /* the ns that have been laid to requests */
    void *statuses;
    struct watched requests[];
};

void watch_free(struct watch *watch) {
    free(watch->statuses);
    free(watch);
}

void watch_begin(struct waiting *waiting, int count, const void *requests, void **statuses, enum completion completion) {
    struct watch *watch = requests && count > 0 ? calloc(1, sizeof *watch + count * sizeof *watch->requests) : NULL;
    if (!(waiting->watch = watch))
        return;
    watch->count = count;
    bool needs_statuses = false, may_lose_error = false;
    for (int i = 0; i < count; i++) {
        struct request_note note = request_find(handle_at(requests, i));
        bool is_null = note.request == (request_id)mpi.abi.request_null.value;
        watch->requests[i] = (struct watched){note, note.kind && !is_null, 0};
        watch->has_unknown |= !note.kind && !is_null;
        watch->has_persistent_receive |= !is_null && request_may_be_persistent_receive(note);
        may_lose_error |= completion == COMPLETES_ALL && !is_null && request_may_lose_error(note);
        needs_statuses |= note.await == AWAIT_RECEIVE && note.envelope.peer < 0;
    }
    if (needs_statuses && !may_lose_error && status_is_ignored(*statuses) &&
        (watch->statuses = calloc(completion == COMPLETES_ANY ? 1 : count, mpi.abi.status_size)))
        *statuses = watch->statuses;
    sampling_charge(1 + count / 16);
}

static bool same_peer(const struct request_note *a, const struct request_note *b) {
    return a->kind == b->kind && a->object == b->object && a->envelope.peer == b->envelope.peer &&
           (a->envelope.peer >= 0 || a->kind != CELL_WAIT_P2P);
}

/* Whether it is still open who will have been waited for. */
static bool is_ambiguous(const struct watch *watch) {
    const struct watched *first = NULL;
    for (const struct watched *request = watch->requests; request < watch->requests + watch->count; request++) {
        if (request->is_open && (watch->has_unknown || (first && !same_peer(&first->note, &request->note))))
            return true;
        first = first || !request->is_open ? first : request;
    }
    return false;
}

/* Divides the time since the last division, up to this long after the call's start, among the open requests. */
static void share(struct watch *watch, int64_t until) {
    int open = 0;
    for (int i = 0; i < watch->count; i++)
        open += watch->requests[i].is_open;
    if (!open || until <= watch->shared)
        return;
    for (int i = 0; i < watch->count; i++)
        watch->requests[i].time += watch->requests[i].is_open ? (until - watch->shared) / open : 0;
    watch->shared = until;
}

/* A persistent receive that is polled loses its error on Open MPI, and its status on newer MPICH. MPICH calls the
 * error handler from the poll. With no statuses to fill in, Open MPI 5 can lose the error of a request that is done. */
static bool polling_shows(const struct watch *watch, const void *statuses) {
    return status_is_ignored(statuses) ? handles_errors : watch->has_persistent_receive || (handles_errors && mpi.family != &abi_open_mpi);
}

void watch_poll(struct waiting *waiting, const void *requests, const void *statuses) {
    struct watch *watch = waiting->watch;
    if (waiting->started.weight > 1 || !mpi.Request_get_status || polling_shows(watch, statuses) || !is_ambiguous(watch))
        return;
    sampling_charge(watch->count / 2);
    /* The last look begins after the limit: the rank may have been off its core since the one before. */
    int64_t elapsed = 0, look_began;
    do {
        look_began = elapsed;
        for (int i = 0; i < watch->count; i++) {
            int done = true;
            if (watch->requests[i].is_open && (mpi.Request_get_status(handle_at(requests, i), &done, (void *)mpi.abi.status_ignore) || done)) {
                watch->requests[i].is_open = false;
                state_complete(waiting->site, i);
            }
        }
        share(watch, elapsed = stopwatch_read() - timer_began(waiting->started));
    } while (look_began < MAX_POLLING && is_ambiguous(watch));
}

void watch_book(struct waiting waiting, int64_t time, int count, const int *completed, int completed_count, const void *statuses) {
    struct watch *watch = waiting.watch;
    const void *ignored = (const void *)mpi.abi.status_ignore;
    if (count == 1)
        return wait_book_request(waiting.site, request_find(waiting.request), !completed || completed_count ? statuses : ignored, 0, time);
    for (int i = 0; watch && i < completed_count; i++)
        wait_book_request(waiting.site, watch->requests[completed[i]].note, statuses, i, time / completed_count);
    if (watch && completed_count)
        return;
    /* After a poll, even several requests are known to have been open for long. */
    if (watch && (watch->shared || !is_ambiguous(watch)))
        share(watch, time);
    for (int i = 0; watch && i < count; i++)
        if (watch->requests[i].time)
            wait_book_request(waiting.site, watch->requests[i].note, completed ? ignored : statuses, i, watch->requests[i].time);
    if (time > (watch ? watch->shared : 0))
        wait_book(waiting.site, CELL_WAIT_P2P, 0, PEER_UNKNOWN, time - (watch ? watch->shared : 0));
}
