#ifndef GOMON_JOB_H
#define GOMON_JOB_H

/* Returns the launcher's name for this MPI world, the same on all its ranks,
 * as a string to free. It is empty if the launcher gives none. */
char *job_id(void);

#endif
