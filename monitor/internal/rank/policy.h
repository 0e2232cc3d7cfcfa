/* Decides whether a job is monitored in *site mode*, where a centre preloads gomon into all jobs and collects
 * their profiles in a folder, the *spool*. See docs/site.md. */
#ifndef GOMON_POLICY_H
#define GOMON_POLICY_H

#include "base.h"

/* Whether GOMON_DISABLE is 1, or was at an earlier call. gomon may act on a yes long before MPI starts, so a yes is final. */
bool user_opts_out(void);

/* Whether gomon is here only because the site wants it, and so must print and write nothing for the user. */
bool user_is_unaware(void);

/* Whether the site has a spool, and its policy takes this job. */
bool spool_takes_job(const char *executable);

#endif
