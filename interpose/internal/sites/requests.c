#include "requests.h"

#include "arena.h"
#include "handlers_gen.h"

static struct request_note unpublished[1 << REQUEST_BITS];
struct request_note *_Atomic request_notes = unpublished;
atomic_bool requests_need_status;

void after_request_generalized(void *request) { request_note(request, 0, AWAIT_UNKNOWN, 0, 0, (struct envelope){0}); }

void requests_publish(void) {
    arena_lock();
    struct requests_record *record = request_notes == unpublished ? arena_append(RECORD_REQUESTS, sizeof *record) : NULL;
    if (record) {
        record->null_request = mpi.abi.request_null.value;
        request_notes = record->notes;
    }
    arena_unlock();
}

void after_request_cancelled(void) { arena_header()->has_cancelled = true; }
