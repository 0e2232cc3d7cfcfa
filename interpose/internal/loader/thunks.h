/* Numbered stubs that call thunk_resolver and jump to its result, with the return address and the arguments untouched.
 * That includes floating-point arguments, which MPI_Pcontrol can have. */
#ifndef GOMON_THUNKS_H
#define GOMON_THUNKS_H

#include "base.h"

#define THUNK_COUNT 4096

/* Gets the thunk's number, the call's first argument and its return address. Returns the function to jump to. */
extern HIDDEN void *(*thunk_resolver)(size_t number, uintptr_t argument, const void *caller);

void *thunk_address(size_t number);

/* THUNK_COUNT if the address is no thunk. */
size_t thunk_number(const void *address);

#endif
