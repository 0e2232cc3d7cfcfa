#include "caller.h"

#include <string.h>

#include "system.h"

struct map callers_by_page = MAP_INIT;

static bool starts_with(const char *text, const char *start) { return !strncmp(text, start, strlen(start)); }

enum caller caller_of(object holder) {
    static const char *const bindings[] = {"_mpifh", "_usempi", "libmpifort", "libmpichfort"};
    static const char *const components[] = {"mca_osc_", "mca_io_", "mca_fcoll_", "mca_sharedfp_", "mca_fs_",
                                             "mca_coll_", "mca_topo_", "mca_part_", "libmca_common_",
                                             "libopen_mpi"};
    const char *name = file_name(holder->l_name);
    if (holder == library_current())
        return CALLER_LIBRARY;
    for (size_t i = 0; strstr(name, ".so") && i < LENGTH(components); i++)
        if (starts_with(name, components[i]))
            return i == 0 ? CALLER_RMA_COMPONENT : CALLER_LIBRARY;
    for (size_t i = 0; i < LENGTH(bindings); i++)
        if (starts_with(name, "libmpi") && strstr(name, bindings[i]))
            return CALLER_FORTRAN;
    return CALLER_OTHER;
}

struct question {
    const void *address;
    enum caller answer;
};

static void classify(void *context, uint64_t unloads) {
    (void)unloads;
    struct question *question = context;
    object holder = object_at(question->address);
    question->answer = holder ? caller_of(holder) : CALLER_OTHER;
    map_put(&callers_by_page, page_of(question->address), question->answer);
}

enum caller caller_learn(const void *address) {
    struct question question = {address, CALLER_OTHER};
    objects_hold(classify, &question);
    return question.answer;
}
