/* Loads a stub as Python would, out of the global scope; a preloaded name still wins. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc < 2 || !dlopen(argv[1], RTLD_NOW | (argc > 2 ? RTLD_GLOBAL : RTLD_LOCAL)))
        return 1;
    int (*init)(int *, char ***) = dlsym(RTLD_DEFAULT, "MPI_Init");
    int (*send)(const char *, int, long, int, int, long) = dlsym(RTLD_DEFAULT, "MPI_Send");
    int (*finalize)(void) = dlsym(RTLD_DEFAULT, "MPI_Finalize");
    int started = init(NULL, NULL), sent = send("text", 1, 0x200000003, 4, 5, 0x600000007), ended = finalize();
    const char *stale = dlerror();
    printf("%d %d %d %s\n", started, sent, ended, stale ? stale : "clean");
    return 0;
}
