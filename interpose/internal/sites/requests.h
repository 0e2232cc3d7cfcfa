/* Whom each request waits for. A note lasts until another takes its slot, so making a
 * request costs one store, and completing it nothing. */
#ifndef GOMON_REQUESTS_H
#define GOMON_REQUESTS_H

#include "library.h"
#include "layout.h"

/* The low half of a handle, which is all of it in some ABIs and tells requests apart in any. */
typedef uint32_t request_id;

INLINE request_id request_id_at(const void *request) {
    request_id id;
    __builtin_memcpy(&id, request, sizeof id);
    return id;
}

struct request_note {
    request_id request;
    int peer;      /* negative for any source, and for no process */
    int kind;      /* one of the CELL_WAIT_ kinds, or 0 if it waits for nobody that gomon knows */
    handle object; /* the communicator or window */
};

/* The peer of a collective. It is no rank that MPI gives a meaning. */
enum { ALL_MEMBERS = INT32_MIN };

enum { REQUEST_BITS = 12 };

extern HIDDEN struct request_note request_notes[1 << REQUEST_BITS];

/* Set once a receive has been posted whose source only its status tells. */
extern HIDDEN atomic_bool requests_need_status;

INLINE struct request_note *request_slot(request_id request) { return &request_notes[request * 0x9e3779b1u >> (32 - REQUEST_BITS)]; }

INLINE void request_note(const void *made, enum cell_kind kind, handle object, int peer) {
    request_id request = request_id_at(made);
    *request_slot(request) = (struct request_note){request, peer, kind, object};
    if (kind == CELL_WAIT_P2P && unlikely(peer < 0) && !relaxed(requests_need_status))
        requests_need_status = true;
}

/* Its kind is 0 if the note is lost. */
INLINE struct request_note request_find(request_id request) {
    struct request_note note = *request_slot(request);
    return note.request == request ? note : (struct request_note){.request = request};
}

#endif
