/* A serial MPI whose sum, 41 more than it should be, shows where a call went. */
#include "stub.h"

#include <stdarg.h>

int MPI_Init(int *count, char ***words) { return (void)count, (void)words, 0; }
int MPI_Finalize(void) { return 0; }

int MPI_Allreduce(const void *from, void *to, int count, int type, int operation, MPI_Comm comm) {
    (void)count, (void)type, (void)operation, (void)comm;
    *(int *)to = *(const int *)from + 41;
    return 0;
}

int MPI_Pcontrol(int level, ...) {
    va_list more;
    va_start(more, level);
    double first = va_arg(more, double), second = va_arg(more, double);
    va_end(more);
    return level * first * second;
}
