/* Sets the slots of loaded objects so that a call reaches a wrapper if, and only if,
 * it would have reached what that wrapper leads to. All here needs the objects held. */
#ifndef GOMON_REBIND_H
#define GOMON_REBIND_H

#include "caller.h"
#include "slots.h"

/* Returns false if a slot could not be set. */
bool rebind_object(object holder);

bool rebind_is_done(object holder);

/* If the wrappers lead to no library yet, makes them lead to the object's, until another is started. */
void rebind_adopt_library(object holder);

/* The loader keeps a global object for as long as another is bound to it, but does not know of gomon's
 * bindings. Returns the name of the one that the slot leads to, if nothing else keeps it, or NULL. */
const char *rebind_unpinned_definer(const struct slot *slot);

/* Keeps that object loaded. The objects must not be held. */
void rebind_pin(const char *to_pin);

/* Call first, with what objects_hold tells. */
void rebind_notice_unloads(uint64_t unloads);

/* Changes whenever an address may have come to mean another object. */
extern HIDDEN _Atomic uint64_t objects_epoch;

/* The pages whose calls have been found to be for the monitored library. */
extern HIDDEN struct map routed_pages;

#endif
