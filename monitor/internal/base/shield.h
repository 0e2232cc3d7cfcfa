/* A *shield* blocks signals and thread cancellation while gomon works, so that the program cannot cut that work short. */
#ifndef GOMON_SHIELD_H
#define GOMON_SHIELD_H

#include <signal.h>

#include "base.h"

struct shield {
    sigset_t mask; /* the program's */
    int cancel_state;
    struct shield *outer;
};

void shield_raise(struct shield *shield);
void shield_lower(struct shield *shield);

/* Shields the rest of the block. */
#define SHIELDED                                                 \
    __attribute__((cleanup(shield_lower))) struct shield shield; \
    shield_raise(&shield)

/* poll on one descriptor, or on none if it is negative. The program's signal
 * handlers run meanwhile, so hold no lock that they could need. */
bool shield_wait(int fd, short events, int64_t nanoseconds);

#endif
