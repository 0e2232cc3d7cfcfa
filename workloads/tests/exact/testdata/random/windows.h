/* A changing stock of windows, one of each flavour. They outlive their communicators. */
#ifndef WINDOWS_H
#define WINDOWS_H

#include "comms.h"
#include "types.h"

enum flavor { CREATED, ALLOCATED, SHARED, DYNAMIC, FLAVORS };

/* Each origin has a region of its own at each target, so accesses never conflict. */
enum { REGION = MAX_COUNT * MAX_EXTENT };

struct window {
    MPI_Win handle;
    struct comm comm; /* its handle is MPI_COMM_NULL where there is no window, and otherwise may be stale */
    bool owns_comm;
    void *memory;
    MPI_Aint bases[MAX_RANKS];
};

extern struct window windows[FLAVORS];

void windows_begin(void);
void windows_change(void);
void windows_end(void);

#endif
