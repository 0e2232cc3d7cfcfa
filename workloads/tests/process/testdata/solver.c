/* A module for driver.c that adds 1 over all ranks: of a real MPI or, if SERIAL, of stub.c.
 * With EARLY its constructor calls that function, and with THREADED it has a thread do so. */
#include <pthread.h>
#include <stdlib.h>

#include "solver.h"

#ifdef SERIAL
int MPI_Allreduce(const int *, int *, int, long, long, long);
#define HANDLES problem->integer, problem->sum, problem->world
#else
#include <mpi.h>
#define HANDLES MPI_INT, MPI_SUM, MPI_COMM_WORLD

int start(struct problem *problem) {
    *problem = (struct problem){(long)MPI_COMM_WORLD, (long)MPI_INT, (long)MPI_SUM, .one = 1};
    return MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &(int){0});
}

int stop(struct problem *problem) { return (void)problem, MPI_Finalize(); }
#endif

int add(struct problem *problem) { return MPI_Allreduce(&problem->one, &problem->total, 1, HANDLES) != 0; }

/* With -O2 a jump, so the return address is in the driver. */
int add_last(struct problem *problem) { return MPI_Allreduce(&problem->one, &problem->total, 1, HANDLES); }

#ifdef EARLY
static void *act(void *unused) {
    if (EARLY(&(struct problem){.one = 1}))
        abort();
    return unused;
}

static __attribute__((constructor)) void construct(void) {
#ifdef THREADED
    pthread_t thread;
    if (pthread_create(&thread, NULL, act, NULL) || pthread_join(thread, NULL))
        abort();
#else
    act(NULL);
#endif
}
#endif
