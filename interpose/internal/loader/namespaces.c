#include "namespaces.h"

#include <dlfcn.h>
#include <stdio.h>

/* Returns 1 if other namespaces have objects, or else -1: the loader's counts of loads and unloads cover all namespaces. */
static int counts_more(struct dl_phdr_info *info, size_t size, void *context) {
    unsigned long long others = info->dlpi_adds - info->dlpi_subs;
    EACH_OBJECT(loaded)
        others--;
    return (void)size, (void)context, others ? 1 : -1;
}

struct visit {
    void (*work)(object);
    void *found;
};

static void visit_if_foreign(void *context, uint64_t unloads) {
    (void)unloads;
    const struct visit *visit = context;
    if (!object_is_loaded(visit->found))
        visit->work(visit->found);
}

/* glibc before 2.35 has no list of other namespaces, so each executable mapping is looked up with dladdr1. */
void namespaces_visit(void (*work)(object)) {
    FILE *maps = loader_is_glibc() && dl_iterate_phdr(counts_more, NULL) > 0 ? fopen("/proc/self/maps", "re") : NULL;
    if (!maps)
        return;
    void *start;
    for (char access[5]; fscanf(maps, "%p%*s %4s%*[^\n]", &start, access) == 2;) {
        struct visit visit = {work, NULL};
        if (access[2] == 'x' && dladdr1(start, &(Dl_info){0}, &visit.found, RTLD_DL_LINKMAP))
            objects_hold(visit_if_foreign, &visit);
    }
    fclose(maps);
}
