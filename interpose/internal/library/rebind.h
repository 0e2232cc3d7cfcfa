/* Rebinds the slots of loaded objects, so that a call reaches a wrapper if and only if it would have reached
 * the function that the wrapper forwards to. Call all but rebind_pin inside objects_hold. */
#ifndef GOMON_REBIND_H
#define GOMON_REBIND_H

#include "caller.h"
#include "slots.h"

/* Returns false if a slot could not be set. */
bool rebind_object(object holder);

bool rebind_is_done(object holder);

/* If no library is monitored yet, chooses the one that the object uses. Initializing another can still override that. */
void rebind_adopt_library(object holder);

/* The loader keeps a global object loaded while it has bound another object to it, but does not know of gomon's
 * bindings. Returns the file name of the object that defines the slot's function if dlclose could unload it, or NULL. */
const char *rebind_unpinned_definer(const struct slot *slot);

/* Keeps the named object, if any, loaded until exit. It calls dlopen, so call it outside objects_hold. */
void rebind_pin(const char *name);

/* Drops what is cached about unloaded objects. Call before the functions above, with the count from objects_hold. */
void rebind_notice_unloads(uint64_t unloads);

/* Advances when an object is unloaded or the monitored library changes. Caches keyed by address are then stale. */
extern HIDDEN _Atomic uint64_t objects_epoch;

/* The code pages whose calls are known to be meant for the monitored library. */
extern HIDDEN struct map routed_pages;

#endif
