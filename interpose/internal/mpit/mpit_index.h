/* One list of MPI_T performance variables: the library's and gomon's. */
#ifndef GOMON_MPIT_INDEX_H
#define GOMON_MPIT_INDEX_H

#include "pvar.h"

/* Sets pvar to gomon's variable at the index, or else to NULL and the index to
 * the library's own. Returns an MPI_T error code. */
int mpit_resolve(int *index, const struct pvar **pvar);

/* For when the tool interface has been finalized, and indices lose their meaning. */
void mpit_forget_indices(void);

#endif
