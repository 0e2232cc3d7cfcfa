/* Numbered entry points that ask where to go, and jump there with the arguments and
 * the return address untouched. MPI_Pcontrol can have floating-point ones. */
#ifndef GOMON_THUNKS_H
#define GOMON_THUNKS_H

#include "base.h"

#define THUNK_COUNT 4096

/* Is told a thunk's number and the first argument of the call, and returns the target. */
extern HIDDEN void *(*thunk_resolver)(size_t number, uintptr_t argument, const void *caller);

void *thunk_address(size_t number);

/* THUNK_COUNT if the address is no thunk. */
size_t thunk_number(const void *address);

#endif
