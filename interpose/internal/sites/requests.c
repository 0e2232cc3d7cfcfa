#include "requests.h"

#include "arena.h"
#include "handlers_gen.h"

static struct request_note unpublished[1 << REQUEST_BITS];
struct request_note *_Atomic request_notes = unpublished;
atomic_bool requests_need_status, handles_errors;

static atomic_bool has_persistent_receives;

void request_note_persistent_receive(const void *made) {
    request_slot(request_id_at(made))->is_persistent_receive = true;
    has_persistent_receives = true;
}

void after_errors_handled(void) { handles_errors = true; }

bool request_may_be_persistent_receive(struct request_note note) { return note.kind ? note.is_persistent_receive : relaxed(has_persistent_receives); }

bool request_may_lose_error(struct request_note note) {
    return handles_errors || (mpi.family == &abi_open_mpi && request_may_be_persistent_receive(note));
}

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
