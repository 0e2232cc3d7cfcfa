/* Warnings on standard error, at most one for each cause. */
#ifndef GOMON_WARN_H
#define GOMON_WARN_H

#include "system.h"

enum cause {
    CAUSE_UNKNOWN_LIBRARY,
    CAUSE_MISSING_FUNCTION,
    CAUSE_UNSEEN,
    CAUSE_UNNOTICED_LOAD,
    CAUSE_OTHER_TOOL,
    CAUSE_NO_MEMORY,
    CAUSE_NO_COUNTER_FILE,
    CAUSE_NO_KEEPER,
    CAUSE_NO_TICKER,
    CAUSE_UNWRITABLE,
    CAUSE_SHARED_PREFIX,
    CAUSE_COUNT,
};

COLD PRINTF(2) void warn(enum cause cause, const char *format, ...);

/* For what is the same on every rank, such as a wrong setting: only rank 0 speaks. */
COLD PRINTF(1) void warn_for_job(const char *format, ...);

#endif
