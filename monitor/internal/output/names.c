#include "names.h"

#include <stdio.h>
#include <unistd.h>

#include "self.h"

uint64_t world_hash(void) {
    return *self.job || *self.launch ? hash_add(hash_add(hash_text(self.job), hash_text(self.launch)), hash_text(self.restart)) : 0;
}

uint32_t world_tag(void) { return world_hash() ?: (uint64_t)getpid(); }

const char *world_suffix(void) {
    static THREAD_LOCAL char suffix[16];
    if (self.spawned)
        snprintf(suffix, sizeof suffix, "-spawn-%08x", world_tag());
    return suffix;
}
