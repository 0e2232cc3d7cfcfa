/* The wait rules (waits.h) of calls that take an array of requests. The program's arguments are passed on unchanged, and
 * gomon asks the library nothing about the requests: even MPI_Request_get_status can change how they complete.
 * Where that leaves open which peer the call waited for, all possible peers are recorded as candidates. */
#ifndef GOMON_MANY_H
#define GOMON_MANY_H

#include <stdlib.h>

#include "waits.h"

/* NULL if memory runs out. */
request_id *many_copy_ids(int count, const void *requests);

/* Divides the time among the requests at the indices in completed, or if there are none attributes it to all together.
 * The statuses are in the order of completed, or else of all requests, and may be MPI_STATUSES_IGNORE. */
void many_attribute(struct waiting waiting, int64_t time, int count, const int *completed, int completed_count, const void *statuses);

/* MPI nulls the handles of completed requests. The thread's record saves up to MAX_AWAITED; more need a copy. */
INLINE void before_many(struct waiting *waiting, int count, const void *requests) {
    if (unlikely(count > MAX_AWAITED) && timer_is_clocked(waiting->started) && requests)
        waiting->ids = many_copy_ids(count, requests);
}

INLINE void waiting_end(struct waiting *waiting) {
    if (unlikely(waiting->ids))
        free(waiting->ids);
}

#define before_all(waiting, count, requests, statuses) before_many(waiting, count, requests)
INLINE void waited_all(struct waiting *waiting, int64_t time, int count, const void *requests, void **statuses) {
    if ((void)requests, time)
        many_attribute(*waiting, time, count, NULL, 0, *statuses);
}

#define before_test_all(waiting, count, requests, statuses, flag) before_many(waiting, count, requests)
INLINE void waited_test_all(struct waiting *waiting, int64_t time, int count, const void *requests, void **statuses, const int *flag) {
    if ((void)requests, time)
        many_attribute(*waiting, time, count, NULL, 0, *flag ? *statuses : no_statuses());
}

#define before_any(waiting, count, requests, status, index) before_many(waiting, count, requests)
INLINE void waited_any(struct waiting *waiting, int64_t time, int count, const void *requests, void **status, const int *index) {
    if ((void)requests, time)
        many_attribute(*waiting, time, count, index, *index >= 0, *index >= 0 ? *status : no_statuses());
}

#define before_some(waiting, count, requests, statuses, done, indices) before_many(waiting, count, requests)
INLINE void waited_some(struct waiting *waiting, int64_t time, int count, const void *requests, void **statuses, const int *done,
                        const int *indices) {
    if ((void)requests, time)
        many_attribute(*waiting, time, count, indices, *done > 0 ? *done : 0, *done > 0 ? *statuses : no_statuses());
}

#endif
