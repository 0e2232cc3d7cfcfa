/* Named phases for gomon, the MPI traffic monitor. There is nothing to link:
 * without the preload, MPI ignores these calls. */
#ifndef GOMON_H
#define GOMON_H

#include <mpi.h>

/* The level of MPI_Pcontrol whose second argument is the name of a phase. */
#define GOMON_PCONTROL_PHASE 0x676f6d6e

/* Ends this rank's phase and begins one with the name. It does not communicate;
 * call it on every rank at the same point. */
static inline void gomon_phase(const char *name) { MPI_Pcontrol(GOMON_PCONTROL_PHASE, name); }

#endif
