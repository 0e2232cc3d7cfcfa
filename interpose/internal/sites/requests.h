/* Notes which peer each request waits for, in a direct-mapped table. A note lasts until another request takes its entry,
 * so making a request costs a few stores, and completing it nothing. */
#ifndef GOMON_REQUESTS_H
#define GOMON_REQUESTS_H

#include "library.h"
#include "layout.h"

INLINE request_id request_id_at(const void *request) {
    request_id id;
    __builtin_memcpy(&id, request, sizeof id);
    return id;
}

/* The peer of a collective, and that of a null request or one with MPI_PROC_NULL. No MPI uses these values as ranks. */
enum { ALL_MEMBERS = INT32_MIN, NOBODY };

/* The table. requests_publish moves it into the counter file, where monagg hang can read what a wait is for. */
extern HIDDEN struct request_note *_Atomic request_notes;

void requests_publish(void);

/* Set once a receive with a negative source is posted: only the status names the sender for MPI_ANY_SOURCE. */
extern HIDDEN atomic_bool requests_need_status;

INLINE struct request_note *request_slot(request_id request) { return &relaxed(request_notes)[request * REQUEST_HASH >> (32 - REQUEST_BITS)]; }

/* Two plain stores. For a struct assignment the compiler would store field by field, or build a vector. */
INLINE void envelope_store(struct envelope *to, struct envelope envelope) {
    typedef uint64_t __attribute__((aligned(4))) pair;
    *(volatile pair *)to = envelope.comm | (uint64_t)(uint32_t)envelope.peer << 32;
    *(volatile int32_t *)&to->tag = envelope.tag;
}

/* made points to the new request's handle. Fields are written in pairs, to save stores. */
INLINE void request_note(const void *made, uint32_t site, enum await await, enum cell_kind kind, handle object, struct envelope envelope) {
    typedef volatile uint64_t __attribute__((may_alias)) pair;
    request_id request = request_id_at(made);
    struct request_note *note = request_slot(request);
    *(pair *)&note->request = request | (uint64_t)site << 32;
    *(pair *)&note->envelope = envelope.comm | (uint64_t)(uint32_t)envelope.peer << 32;
    *(pair *)&note->envelope.tag = (uint32_t)envelope.tag | (uint64_t)(await | kind << 8) << 32;
    note->object = object;
}

/* Call after request_note for a receive. */
INLINE void request_note_source(int source) {
    if (unlikely(source < 0) && !relaxed(requests_need_status))
        requests_need_status = true;
}

/* Returns a note of kind 0 if the request has none, as when another request has taken its entry. */
INLINE struct request_note request_find(request_id request) {
    struct request_note note = *request_slot(request);
    return note.request == request ? note : (struct request_note){.request = request};
}

#endif
