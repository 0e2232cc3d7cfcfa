/* Keeps Open MPI's own monitor off when gomon replaces it. The library
 * reads its flags in the calls that start it, so they are hidden just then. */
#ifndef GOMON_OMPI_MONITOR_H
#define GOMON_OMPI_MONITOR_H

void ompi_monitor_hide(void);

/* Returns the error that it is given. */
int ompi_monitor_restore(int error);

#endif
