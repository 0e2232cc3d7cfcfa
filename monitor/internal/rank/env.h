/* Reads and checks the values of environment variables. */
#ifndef GOMON_ENV_H
#define GOMON_ENV_H

#include "system.h"

/* Warns that the variable is ignored. */
void env_reject(const char *name, const char *expected);

/* A wrong value is rejected, and gives the fallback as an absent one does. */
int64_t env_number(const char *name, int64_t least, int64_t most, int64_t fallback, const char *expected);

/* The nanoseconds in 250ms, 1.5s or 1h30m; a number alone is seconds. Negative if malformed. */
double parse_duration(const char *text);

#endif
