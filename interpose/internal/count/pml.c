#include "pml.h"

#include <stdlib.h>
#include <string.h>

#include "caller.h"
#include "comms.h"
#include "flags.h"
#include "frame.h"
#include "self.h"
#include "tally.h"
#include "unlisted.h"
#include "warn.h"
#include "world.h"

typedef int send_fn(const void *buffer, size_t count, handle type, int dest, int tag, int mode, handle comm);
typedef int isend_fn(const void *buffer, size_t count, handle type, int dest, int tag, int mode, handle comm, handle *request);
typedef int irecv_fn(void *buffer, size_t count, handle type, int source, int tag, handle comm, handle *request);

/* The part of mca_pml that is the same in all known releases, from pml_irecv_init on. */
struct transfers {
    irecv_fn *irecv_init;
    void *irecv, *recv;
    isend_fn *isend_init, *isend;
    send_fn *send;
    void *iprobe, *probe;
    int (*start)(size_t count, handle *requests);
};

enum { DEL_COMM_SLOT = 5 };

static const struct release {
    const char *name;
    int transfers_slot;
} releases[] = {{"Open MPI v4.1.", 6}, {"Open MPI v5.0.", 7}};

static struct transfers real;
static int (*real_del_comm)(handle comm);

/* Open MPI's structs are read directly: it makes and frees internal types and communicators without any MPI call,
 * and MPI's queries abort on one that is half built. These are the word indices of a datatype's size and of
 * a communicator's group of peers. */
static size_t size_word, peers_word;
static handle world_group;

static struct map rank_maps = MAP_INIT; /* communicator to record number */
static struct map prepared = MAP_INIT;  /* persistent request to struct message */

struct message {
    union cell_key key;
    uint64_t bytes;
};

static uintptr_t word(handle object, size_t index) { return ((const uintptr_t *)object)[index]; }

static COLD uint32_t learn_rank_map(handle comm) {
    const struct comm *known = (const struct comm *)map_get(&comms_by_handle, comm);
    const struct group *peers = known ? shape_peers(&known->shape) : NULL;
    /* The library duplicates the world for each file and window, and translating is slow. */
    if (!peers && word(comm, peers_word) == world_group)
        peers = world->shape.members;
    int finalized = false;
    const struct group *translated = NULL;
    if (!peers && mpi.Finalized(&finalized) == 0 && !finalized)
        peers = translated = world_translate(word(comm, peers_word));
    uint32_t number = peers ? comm_rank_map(peers) : 0;
    const struct comm *unlisted = peers && !number ? unlisted_open((struct shape){.members = peers}, 0) : NULL;
    if (unlisted)
        number = unlisted->number;
    group_free(translated);
    if (number)
        map_put(&rank_maps, comm, number);
    else
        run_set_flag(FLAG_LOSSY);
    return number;
}

/* Returns false if there is nothing to count. */
INLINE bool describe(struct message *message, size_t count, handle type, int dest, handle comm) {
    if (unlikely(!relaxed(run_active) || dest < 0))
        return false;
    uint32_t number = map_get(&rank_maps, comm);
    if (unlikely(!number) && !(number = learn_rank_map(comm)))
        return false;
    message->bytes = count ? count * word(type, size_word) : 0;
    message->key = cell_key(number, dest, NO_FUNCTION, CELL_INTERNAL, message->bytes);
    return true;
}

/* Collectives use negative tags. Of the other messages, the first inside a send is the application's own. */
INLINE bool is_applications(int tag) {
    if (unlikely(tag < 0 || !send_is_pending))
        return false;
    send_is_pending = false;
    return true;
}

/* The hook's return address. It is not passed as an argument, so that both paths of a hook are tail calls. */
static THREAD_LOCAL const void *hooks_caller;

/* Whether the message implements a one-sided operation, which its wrapper has counted already. */
INLINE bool carries_rma(int tag) { return tag >= 0 && caller_at(hooks_caller) == CALLER_RMA_COMPONENT; }

static __attribute__((noinline)) int internal_send(const void *buffer, size_t count, handle type, int dest, int tag, int mode, handle comm) {
    struct message message;
    bool counts = !carries_rma(tag) && describe(&message, count, type, dest, comm);
    int error = real.send(buffer, count, type, dest, tag, mode, comm);
    if (likely(counts && !error))
        tally(message.key, message.bytes);
    return error;
}

static int hook_send(const void *buffer, size_t count, handle type, int dest, int tag, int mode, handle comm) {
    if (is_applications(tag))
        return real.send(buffer, count, type, dest, tag, mode, comm);
    hooks_caller = CALLER;
    return internal_send(buffer, count, type, dest, tag, mode, comm);
}

static __attribute__((noinline)) int internal_isend(const void *buffer, size_t count, handle type, int dest, int tag, int mode,
                                                    handle comm, handle *request) {
    struct message message;
    bool counts = !carries_rma(tag) && describe(&message, count, type, dest, comm);
    int error = real.isend(buffer, count, type, dest, tag, mode, comm, request);
    if (likely(counts && !error))
        tally(message.key, message.bytes);
    return error;
}

static int hook_isend(const void *buffer, size_t count, handle type, int dest, int tag, int mode, handle comm, handle *request) {
    if (is_applications(tag))
        return real.isend(buffer, count, type, dest, tag, mode, comm, request);
    hooks_caller = CALLER;
    return internal_isend(buffer, count, type, dest, tag, mode, comm, request);
}

/* The library frees its requests without an MPI call, so an entry of prepared lasts until the handle is reused. */
static void forget_request(handle request) {
    void *stale = (void *)map_get(&prepared, request);
    if (stale) {
        map_remove(&prepared, request, 0);
        free(stale);
    }
}

static void note_request(handle request, struct message message) {
    struct message *note = (struct message *)map_get(&prepared, request);
    if (!note && (!(note = malloc(sizeof *note)) || !map_put(&prepared, request, (uintptr_t)note))) {
        free(note);
        run_lose_counts();
        return;
    }
    *note = message;
}

/* With a tag of 0 or more, the request is the application's, or carries its partitions. */
static int hook_isend_init(const void *buffer, size_t count, handle type, int dest, int tag, int mode, handle comm,
                           handle *request) {
    struct message message;
    int error = real.isend_init(buffer, count, type, dest, tag, mode, comm, request);
    if (!error && tag < 0 && describe(&message, count, type, dest, comm))
        note_request(*request, message);
    else if (!error)
        forget_request(*request);
    return error;
}

static int hook_irecv_init(void *buffer, size_t count, handle type, int source, int tag, handle comm, handle *request) {
    int error = real.irecv_init(buffer, count, type, source, tag, comm, request);
    if (!error)
        forget_request(*request);
    return error;
}

static int hook_start(size_t count, handle *requests) {
    /* Counted first: a request with a callback can be freed before the start returns. */
    for (size_t i = 0; i < count && relaxed(run_active); i++) {
        const struct message *message = (const struct message *)map_get(&prepared, requests[i]);
        if (message)
            tally(message->key, message->bytes);
    }
    return real.start(count, requests);
}

static int hook_del_comm(handle comm) {
    if (run_active) {
        unlisted_close(map_get(&rank_maps, comm));
        map_remove(&rank_maps, comm, 0);
    }
    return real_del_comm(comm);
}

/* The struct layouts depend on how Open MPI was configured, so the fields are found by searching
 * predefined objects for known values. Open MPI pads each such object to 512 bytes. */
static bool find_layouts(void) {
    enum { WORDS = 512 / sizeof(uintptr_t) - 1 };
    handle comm = mpi.abi.comm_world.value, group = 0;
    if (mpi.Comm_group(comm, &group))
        return false;
    /* The local group, then that of the peers, which for the world is the same. */
    for (peers_word = 1; peers_word < WORDS; peers_word++)
        if (word(comm, peers_word - 1) == group && word(comm, peers_word) == group)
            break;
    world_group = group;
    mpi.Group_free(&group);
    for (size_word = 0; size_word < WORDS; size_word++)
        if (word(mpi.abi.char_type.value, size_word) == 1 && word(mpi.abi.unsigned_long.value, size_word) == sizeof(long))
            break;
    return peers_word < WORDS && size_word < WORDS;
}

bool pml_hook(const char *library) {
    const struct release *release = releases;
    while (release < releases + LENGTH(releases) && strncmp(library, release->name, strlen(release->name)))
        release++;
    if (mpi.family != &abi_open_mpi || release == releases + LENGTH(releases))
        return false;
    void **table = library_variable("mca_pml");
    if (!table || !find_layouts()) {
        warn_for_job("this build of Open MPI is not laid out as expected; its internal messages are not observed");
        return false;
    }

    struct transfers *transfers = (struct transfers *)&table[release->transfers_slot];
    real = *transfers;
    real_del_comm = table[DEL_COMM_SLOT];
    table[DEL_COMM_SLOT] = hook_del_comm;
    transfers->irecv_init = hook_irecv_init;
    transfers->isend_init = hook_isend_init;
    transfers->isend = hook_isend;
    transfers->send = hook_send;
    transfers->start = hook_start;
    return true;
}
