/* Internal traffic. PMPI cannot see how a collective is split into messages,
 * but in Open MPI they all pass through one exported table of functions, that
 * of its point-to-point layer, the PML. */
#ifndef GOMON_PML_H
#define GOMON_PML_H

#include <stdbool.h>

/* Call after MPI_Init, with the library's description of itself. Returns false,
 * and touches nothing, unless it is a release whose table gomon knows. */
bool pml_hook(const char *library);

#endif
