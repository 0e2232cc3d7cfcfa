/* The rules for calls that take many requests. Only a call that is clocked is
 * looked into; the time of any other is laid to nobody, unless it has just one request. */
#ifndef GOMON_WATCH_H
#define GOMON_WATCH_H

#include "waits.h"

enum completion { COMPLETES_ALL, COMPLETES_ANY, COMPLETES_SOME };

void watch_begin(struct waiting *waiting, int count, const void *requests, void **statuses, enum completion completion);

/* Finds out which requests the call will be waiting for. */
void watch_poll(struct waiting *waiting, const void *requests, const void *statuses);

/* The time goes to the completed requests, or with no list to those that were open; the statuses are in the order of either. */
void watch_book(struct waiting waiting, int64_t time, int count, const int *completed, int completed_count, const void *statuses);

void watch_free(struct watch *watch);

INLINE void before_many(struct waiting *waiting, int count, const void *requests, void **statuses, enum completion completion) {
    if (count == 1) {
        void *given = *statuses;
        before_request(waiting, requests, statuses);
        if (completion == COMPLETES_ALL && unlikely(*statuses != given) && request_may_lose_error(request_find(waiting->request)))
            *statuses = given;
    } else if (unlikely(timer_is_clocked(waiting->started))) {
        watch_begin(waiting, count, requests, statuses, completion);
    }
}

INLINE void before_all(struct waiting *waiting, int count, const void *requests, void **statuses) {
    before_many(waiting, count, requests, statuses, COMPLETES_ALL);
    if (unlikely(waiting->watch))
        watch_poll(waiting, requests, *statuses);
}

INLINE void waited_all(struct waiting *waiting, int64_t time, int count, const void *requests, void **statuses) {
    if ((void)requests, time)
        watch_book(*waiting, time, count, NULL, 0, *statuses);
}

#define before_test_all(waiting, count, requests, statuses, flag) before_many(waiting, count, requests, statuses, COMPLETES_ALL)
INLINE void waited_test_all(struct waiting *waiting, int64_t time, int count, const void *requests, void **statuses, const int *flag) {
    if (time)
        waited_all(waiting, time, count, requests, *flag ? statuses : &(void *){(void *)mpi.abi.status_ignore});
}

#define before_any(waiting, count, requests, status, index) before_many(waiting, count, requests, status, COMPLETES_ANY)
INLINE void waited_any(struct waiting *waiting, int64_t time, int count, const void *requests, void **status, const int *index) {
    if ((void)requests, time)
        watch_book(*waiting, time, count, index, *index >= 0, *status);
}

#define before_some(waiting, count, requests, statuses, done, indices) before_many(waiting, count, requests, statuses, COMPLETES_SOME)
INLINE void waited_some(struct waiting *waiting, int64_t time, int count, const void *requests, void **statuses, const int *done,
                        const int *indices) {
    if ((void)requests, time)
        watch_book(*waiting, time, count, indices, *done > 0 ? *done : 0, *statuses);
}

INLINE void waiting_end(struct waiting *waiting) {
    if (unlikely(waiting->watch))
        watch_free(waiting->watch);
}

#endif
