/* The objects that dlmopen has put into other namespaces, which no preload enters. */
#ifndef GOMON_NAMESPACES_H
#define GOMON_NAMESPACES_H

#include "objects.h"

/* Runs work on each such object, inside objects_hold. Call it outside objects_hold, since it takes dlopen's lock. */
void namespaces_visit(void (*work)(object));

#endif
