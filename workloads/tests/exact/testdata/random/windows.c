#include "windows.h"

#include <stdlib.h>

#include "collectives.h"
#include "dice.h"

struct window windows[FLAVORS];

static void release(enum flavor flavor) {
    struct window *window = &windows[flavor];
    if (window->comm.handle != MPI_COMM_NULL)
        MPI_Win_free(&window->handle);
    if (window->owns_comm)
        MPI_Comm_free(&window->comm.handle);
    free(window->memory);
    *window = (struct window){.comm.handle = MPI_COMM_NULL};
}

static void attach(struct window *window, MPI_Aint size) {
    MPI_Aint base;
    MPI_Win_attach(window->handle, window->memory = calloc(size, 1), size);
    MPI_Get_address(window->memory, &base);
    MPI_Allgather(&base, 1, MPI_AINT, window->bases, 1, MPI_AINT, window->comm.handle);
    struct entry entry = {.function = "MPI_Allgather", .variant = "", .kind = "coll", .class = "A2A", .comm = window->comm};
    for (int peer = 0; peer < window->comm.size; peer++)
        book_peer(&entry, false, peer, sizeof base);
    ledger_write(&entry);
}

static bool has_member(const struct comm *comm, int member) {
    for (int i = 0; i < comm->size; i++)
        if (comm->members[i] == member)
            return true;
    return false;
}

/* Only one of the slot's communicators gets a window: in Open MPI, disjoint ones would share a backing file. */
static void make(enum flavor flavor) {
    const struct comm *comm = any_comm(INTRA);
    if (comm->handle == MPI_COMM_NULL || comm->size < 2 || !has_member(comm, roll(world_size)))
        return;
    struct window *window = &windows[flavor];
    MPI_Aint size = comm->size * REGION;
    void *base;
    bool large = roll(2);
    window->comm = *comm;
    if ((window->owns_comm = must_do_without("a communicator freed before it"))) {
        window->comm.handle = comm_duplicate(comm);
        window->comm.name = "";
        synchronize(comm = &window->comm);
    }
    switch (flavor) {
    case CREATED:
        window->memory = calloc(size, 1);
        SIZED(large, MPI_Win_create, window->memory, size, 1, MPI_INFO_NULL, comm->handle, &window->handle);
        break;
    case ALLOCATED:
        SIZED(large, MPI_Win_allocate, size, 1, MPI_INFO_NULL, comm->handle, &base, &window->handle);
        break;
    case SHARED:
        SIZED(large, MPI_Win_allocate_shared, size, 1, MPI_INFO_NULL, comm->handle, &base, &window->handle);
        break;
    default:
        MPI_Win_create_dynamic(MPI_INFO_NULL, comm->handle, &window->handle);
        attach(window, size);
    }
}

void windows_begin(void) {
    for (int flavor = 0; flavor < FLAVORS; flavor++)
        windows[flavor].comm.handle = MPI_COMM_NULL;
}

void windows_change(void) {
    enum flavor flavor = roll(FLAVORS);
    release(flavor);
    make(flavor);
}

void windows_end(void) {
    for (int flavor = 0; flavor < FLAVORS; flavor++)
        release(flavor);
}
