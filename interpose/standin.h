/* Keeps Open MPI's own monitor off when gomon stands in for it. The library
 * reads its flags in the calls that start it, so they are hidden just then. */
#ifndef GOMON_STANDIN_H
#define GOMON_STANDIN_H

void standin_begin(void);

/* Returns the error that it is given. */
int standin_end(int error);

#endif
