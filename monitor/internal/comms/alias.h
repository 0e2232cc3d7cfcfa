/* Communicators that reuse one slot of a family (identity.h) can have different names. Each name, or *alias*, has its own record. */
#ifndef GOMON_ALIAS_H
#define GOMON_ALIAS_H

#include "comm_record.h"

/* Starts zeroed. */
struct aliases {
    struct alias *all, *current;
    bool current_is_new; /* no earlier communicator has used its record */
};

/* Returns the number of the record for the name, or 0 if there can be none. It needs the arena's lock. */
uint32_t alias_switch(struct aliases *aliases, uint64_t id, const struct shape *shape, const char *name);

#endif
