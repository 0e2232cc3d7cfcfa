/* A module for host.c, on a real MPI or, with SERIAL, on stub.c. */
#define _GNU_SOURCE
#include <dlfcn.h>
#ifdef SERIAL
#include "stub.h"
#else
#include <mpi.h>
#endif

static int one = 1, total;
typedef __typeof__(MPI_Allreduce) reduction;
#define SUM(function) (function)(&one, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD)

int start(void) { return MPI_Init(0, 0); }
int end(void) { return MPI_Finalize(); }
int sum(void) { return SUM(MPI_Allreduce), total; }
int control(void) { return MPI_Pcontrol(7, 2.0, 3.0); }

/* With no more than six arguments, this is a jump. */
int last_act(void) { return SUM(MPI_Allreduce); }
int result(void) { return total; }

int sum_by_lookup(void) { return SUM((reduction *)dlsym(RTLD_DEFAULT, "MPI_Allreduce")), total; }

int sum_by_handle(void) {
    Dl_info self;
    dladdr(&one, &self);
    return SUM((reduction *)dlsym(dlopen(self.dli_fname, RTLD_LAZY), "MPI_Allreduce")), total;
}

#ifdef KEEPS_ADDRESS
static reduction *volatile kept;
int keep(void) { return kept = MPI_Allreduce, 0; }
int sum_by_address(void) { return SUM(kept), total; }
#endif
