/* The least that a preloaded monitor can do: it passes each call on and counts its success. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>

#define WRAP(name, parameters, arguments)                                                             \
    static __typeof__(name) *next_##name;                                                             \
    static volatile long calls_##name;                                                                \
    __attribute__((constructor)) static void find_##name(void) { next_##name = dlsym(RTLD_NEXT, #name); } \
    int name parameters {                                                                             \
        int error = next_##name arguments;                                                            \
        if (!error)                                                                                   \
            calls_##name++;                                                                           \
        return error;                                                                                 \
    }

WRAP(MPI_Irecv, (void *in, int n, MPI_Datatype type, int source, int tag, MPI_Comm comm, MPI_Request *request), (in, n, type, source, tag, comm, request))
WRAP(MPI_Send, (const void *out, int n, MPI_Datatype type, int dest, int tag, MPI_Comm comm), (out, n, type, dest, tag, comm))
WRAP(MPI_Wait, (MPI_Request *request, MPI_Status *status), (request, status))
WRAP(MPI_Allreduce, (const void *out, void *in, int n, MPI_Datatype type, MPI_Op op, MPI_Comm comm), (out, in, n, type, op, comm))
WRAP(MPI_Put, (const void *out, int n, MPI_Datatype type, int target, MPI_Aint offset, int target_n, MPI_Datatype target_type, MPI_Win window),
     (out, n, type, target, offset, target_n, target_type, window))
