#include "names.h"

#include <stdio.h>
#include <unistd.h>

#include "self.h"

uint32_t world_tag(void) { return *self.job ? hash_text(self.job) : (uint64_t)getpid(); }

const char *world_suffix(void) {
    static THREAD_LOCAL char suffix[16];
    if (self.spawned)
        snprintf(suffix, sizeof suffix, "-spawn-%08x", world_tag());
    return suffix;
}
