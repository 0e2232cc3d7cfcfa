/* One list of MPI_T performance variables: the library's and gomon's. */
#ifndef GOMON_MPIT_INDEX_H
#define GOMON_MPIT_INDEX_H

#include "pvar.h"

/* Returns gomon's variable at the index. Otherwise it returns NULL and turns
 * the index into the library's own. */
const struct pvar *mpit_resolve(int *index);

/* For when the tool interface has been finalized, and indices lose their meaning. */
void mpit_forget_indices(void);

#endif
