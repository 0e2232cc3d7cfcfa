#include "caller.h"

#include <dlfcn.h>
#include <string.h>

#include "frame.h"
#include "symbols.h"
#include "system.h"

struct map callers_by_page = MAP_INIT;

static bool starts_with(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }

static enum caller classify(const Dl_info *object) {
    static const char *const bindings[] = {"_mpifh", "_usempi", "libmpifort", "libmpichfort"};
    static const char *const components[] = {"mca_osc_", "mca_io_", "mca_fcoll_", "mca_sharedfp_", "mca_fs_",
                                             "mca_coll_", "mca_topo_", "mca_part_", "libmca_common_"};
    const char *name = file_name(object->dli_fname);
    if (object->dli_fbase == mpi.base)
        return CALLER_LIBRARY;
    for (size_t i = 0; mpi.family == &abi_open_mpi && strstr(name, ".so") && i < LENGTH(components); i++)
        if (starts_with(name, components[i]))
            return i == 0 ? CALLER_RMA_COMPONENT : CALLER_LIBRARY;
    for (size_t i = 0; i < LENGTH(bindings); i++)
        if (starts_with(name, "libmpi") && strstr(name, bindings[i]))
            return CALLER_FORTRAN;
    return CALLER_OTHER;
}

/* Asked page by page, since the bindings can be loaded at any time. */
enum caller caller_learn(const void *address) {
    Dl_info object;
    enum caller caller = dladdr(address, &object) ? classify(&object) : CALLER_OTHER;
    map_put(&callers_by_page, (uintptr_t)address >> 12, caller);
    return caller;
}

bool is_shadowed(enum function function) {
    enum { UNKNOWN, NO, YES };
    static _Atomic char answers[FUNCTION_COUNT];
    if (answers[function] == UNKNOWN)
        answers[function] = is_defined_earlier(function_names[function]) ? YES : NO;
    return answers[function] == YES;
}

bool stands_for_application(enum function function, const void *address) {
    enum caller caller = caller_at(address);
    return caller == CALLER_FORTRAN || (caller == CALLER_OTHER && current_function != function && is_shadowed(function));
}
