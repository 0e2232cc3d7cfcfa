/* Loads parallel.c and serial.c as Python would, each with its own MPI, and times the second. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *find(const char *path, const char *name) {
    void *module = dlopen(path, RTLD_NOW), *function = module ? dlsym(module, name) : NULL;
    if (!function) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    return function;
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    int (*with_mpi)(void (*)(void)) = find(argv[1], "with_mpi");
    return with_mpi(find(argv[2], "measure"));
}
