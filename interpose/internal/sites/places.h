/* What is known of a return address, kept until an object is unloaded. */
#ifndef GOMON_PLACES_H
#define GOMON_PLACES_H

#include "layout.h"
#include "unwind_rule.h"

/* Its object and offset. The object gets a record if it has none. */
place place_of(const void *address);

union unwind_rule rule_of(const void *address);

#endif
