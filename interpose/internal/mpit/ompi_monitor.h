/* Keeps Open MPI's own monitor off when gomon replaces it. Open MPI reads the environment variable that enables
 * its monitor in the calls that initialize it, so the variable is set to 0 during those calls. */
#ifndef GOMON_OMPI_MONITOR_H
#define GOMON_OMPI_MONITOR_H

void ompi_monitor_hide(void);

/* Returns the error that it is given. */
int ompi_monitor_restore(int error);

#endif
