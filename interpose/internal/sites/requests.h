/* Whom each request waits for. A note lasts until another takes its slot, so making a
 * request costs one store, and completing it nothing. */
#ifndef GOMON_REQUESTS_H
#define GOMON_REQUESTS_H

#include "library.h"
#include "layout.h"

struct request_note {
    handle request;
    handle object; /* the communicator or window */
    int peer;      /* negative for any source, and for no process */
    int kind;      /* one of the CELL_WAIT_ kinds, or 0 if it waits for nobody that gomon knows */
};

/* The peer of a collective. It is no rank that MPI gives a meaning. */
enum { ALL_MEMBERS = INT32_MIN };

enum { REQUEST_BITS = 12 };

extern HIDDEN struct request_note request_notes[1 << REQUEST_BITS];

/* Set once a receive has been posted whose source only its status tells. */
extern HIDDEN atomic_bool requests_need_status;

INLINE struct request_note *request_slot(handle request) { return &request_notes[request * SPREAD >> (64 - REQUEST_BITS)]; }

INLINE void request_note(const void *made, enum cell_kind kind, handle object, int peer) {
    handle request = handle_at(made, 0);
    *request_slot(request) = (struct request_note){request, object, peer, kind};
    if (kind == CELL_WAIT_P2P && unlikely(peer < 0) && !relaxed(requests_need_status))
        requests_need_status = true;
}

/* Its kind is 0 if the note is lost. */
INLINE struct request_note request_find(handle request) {
    struct request_note note = *request_slot(request);
    return note.request == request ? note : (struct request_note){.request = request};
}

#endif
