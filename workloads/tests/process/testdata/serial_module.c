/* A solver built against stub.c, which starts and ends its MPI each time it runs. */
#include <stddef.h>

int MPI_Init(int *, char ***), MPI_Finalize(void), MPI_Comm_rank(long, int *), MPI_Send(const char *, int, long, int, int, long);

int step(void) {
    enum { MPICH_BYTE = 0x4c00010d, MPICH_WORLD = 0x44000000 }; /* so that the call is also the other module's */
    int failures = MPI_Init(NULL, NULL);
    failures += MPI_Comm_rank(MPICH_WORLD, &(int){0});
    failures += MPI_Send("serial", 4, MPICH_BYTE, 0, 0, MPICH_WORLD) != 42;
    return failures + MPI_Finalize();
}
