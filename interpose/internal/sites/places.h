/* Caches the location and the unwind rule of each return address, until any object is unloaded. */
#ifndef GOMON_PLACES_H
#define GOMON_PLACES_H

#include "layout.h"
#include "unwind_rule.h"

/* The address as an object number and an offset. An object that is new gets a record in the counter file. */
place place_of(const void *address);

union unwind_rule rule_of(const void *address);

#endif
