/* A solver that was linked with stub.c, for a process in which MPICH is global and
 * so takes its calls. It sends while the loader has an error waiting for it. */
#include <dlfcn.h>
#include <stdio.h>

int MPI_Comm_rank(long, int *), MPI_Send(const char *, int, long, int, int, long);

int step(void) {
    enum { MPICH_BYTE = 0x4c00010d, MPICH_WORLD = 0x44000000, MPICH_NO_PROCESS = -1 };
    static int steps;
    if (++steps == 3) /* MPI has ended */
        return 0;
    MPI_Comm_rank(MPICH_WORLD, &(int){0});
    dlopen("absent.so", RTLD_NOW);
    int error = MPI_Send("late", 4, MPICH_BYTE, MPICH_NO_PROCESS, 0, MPICH_WORLD);
    puts(dlerror() ? "the error is still there" : "the error is gone");
    return error;
}
