/* Site mode, and the ways out of it. docs/site.md is for those who set it up. */
#ifndef GOMON_POLICY_H
#define GOMON_POLICY_H

#include "base.h"

/* Whether GOMON_DISABLE is 1, or has been when asked: that can be long before MPI starts, and must then hold. */
bool user_opts_out(void);

/* Whether gomon is here only because the site wants it, and so must not show. */
bool user_is_unaware(void);

/* Whether the site has a spool, and its policy takes this job. */
bool spool_takes_job(const char *executable);

#endif
