/* Sets the slots of loaded objects so that a call reaches a wrapper if, and only if,
 * it would have reached what that wrapper leads to. All here needs the objects held. */
#ifndef GOMON_BINDINGS_H
#define GOMON_BINDINGS_H

#include "caller.h"

/* Whether gomon is to export a name: only while the library has it, or a function that can serve for it. */
bool is_offered(const char *name);

/* Returns false if a slot could not be set. */
bool bindings_mend(object holder);

bool bindings_are_mended(object holder);

/* Makes the wrappers lead to another library, or to none, and mends the objects again. */
void bindings_switch(object library);

/* Call when objects have been unloaded. */
void bindings_forget_unloaded(void);

/* The first library in the object's scope, or NULL. */
object library_for(object user);

/* The pages whose calls have been found to be for the monitored library. */
extern HIDDEN struct map routed_pages;

/* Set once MPI or its tool interface has been started through the wrappers, which then stay with that library. */
extern HIDDEN atomic_bool library_started;

#endif
