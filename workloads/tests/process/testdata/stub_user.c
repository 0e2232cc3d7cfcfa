/* Calls a stub that it is LINKED with, or else loads one and looks its functions up. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

int MPI_Init(int *, char ***), MPI_Finalize(void), MPI_Send(const char *, int, long, int, int, long);

#ifdef LINKED
#define FIND(name) name
#else
#define FIND(name) ((__typeof__(name) *)dlsym(RTLD_DEFAULT, #name))
#endif

int main(int argc, char **argv) {
    if (argc > 1 && !dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL))
        return 1;
    int started = FIND(MPI_Init)(NULL, NULL);
    int sent = FIND(MPI_Send)("text", 1, 0x200000003, 4, 5, 0x600000007);
    int ended = FIND(MPI_Finalize)();
    const char *stale = dlerror();
    printf("%d %d %d %s\n", started, sent, ended, stale ? stale : "clean");
    return 0;
}
