/* The performance variables of Open MPI's monitor, which gomon serves on any MPI. */
#ifndef GOMON_PVAR_H
#define GOMON_PVAR_H

#include "abi.h"
#include "identity.h"

enum { PVAR_COUNT = 15, MAX_PREFIX = 4096 };

struct pvar {
    const char *name;
    enum pvar_class class; /* PVAR_SIZE has a value per peer; PVAR_GENERIC is the flush variable */
    unsigned kinds;
    int field; /* MSGS or BYTES */
    const char *description;
};

extern HIDDEN const struct pvar pvars[PVAR_COUNT];

/* The state of an MPI_T handle. It only reads gomon's counters, so handles are independent of each other. */
struct pvar_handle {
    const struct pvar *pvar;
    const struct comm *comm;
    int count;
    bool started;
    size_t *values; /* while started, offsets to add to the counters */
    char *prefix;   /* the flush variable's value */
};

/* Those that return a bool fail only when memory runs out. */
bool pvar_open(struct pvar_handle *state, const struct pvar *pvar, const struct comm *comm);
void pvar_close(struct pvar_handle *state);
bool pvar_start(struct pvar_handle *state);
bool pvar_stop(struct pvar_handle *state);

/* Stores the value in old, unless that is NULL, and changes it from the same reading of the counters, so no count is lost. */
enum new_value { KEEP, RESET, WRITE };
bool pvar_exchange(struct pvar_handle *state, void *old, enum new_value change, const void *written);

#endif
