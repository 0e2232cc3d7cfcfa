/* Does as its arguments say, as an interpreter would:
 *   now:PATH lazy:PATH global:PATH deep:PATH   load a module
 *   apart:PATH                                 load one into a new namespace
 *   N:NAME                                     call a function of the Nth module, and print any total
 *   fail, error                                make a dlopen fail; say whether its error is still pending */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "solver.h"

enum { MAX_STEPS = 64 };

static int mode_named(const char *name) {
    return !strcmp(name, "lazy") ? RTLD_LAZY : RTLD_NOW | (!strcmp(name, "global") ? RTLD_GLOBAL : !strcmp(name, "deep") ? RTLD_DEEPBIND : 0);
}

int main(int argc, char **argv) {
    void *modules[MAX_STEPS], **next = modules;
    struct problem problem = {.one = 1};
    const char *failure = NULL;
    char line[MAX_STEPS * 16], *end = line; /* written whole, or the ranks' words would mix */
    for (int i = 1; i < argc && i < MAX_STEPS; i++) {
        char *object = strdup(argv[i]), *verb = strsep(&object, ":");
        if (!strcmp(verb, "fail")) {
            failure = "absent.so";
        } else if (!strcmp(verb, "error")) {
            end += sprintf(end, "%s ", dlerror() ? "pending" : "cleared");
        } else if (!atoi(verb)) {
            if (!(*next++ = !strcmp(verb, "apart") ? dlmopen(LM_ID_NEWLM, object, RTLD_NOW) : dlopen(object, mode_named(verb))))
                return puts(dlerror()), 1;
        } else {
            int (*function)(struct problem *) = dlsym(modules[atoi(verb) - 1], object);
            if (failure) /* only now, since dlsym clears the error */
                failure = dlopen(failure, RTLD_NOW);
            problem.total = 0;
            if (!function || function(&problem))
                return printf("%s failed\n", argv[i]), 1;
            if (problem.total)
                end += sprintf(end, "%d ", problem.total);
        }
        free(verb);
    }
    strcpy(end, "done\n");
    return fputs(line, stdout) < 0;
}
