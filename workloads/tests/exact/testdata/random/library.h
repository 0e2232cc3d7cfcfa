/* Which of the calls newer than MPI 3.1 the library has. Open MPI has most of them while it still claims 3.1. */
#ifndef LIBRARY_H
#define LIBRARY_H

#include <mpi.h>

#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION < 5
#include <mpi-ext.h>
#define HAS_MPI4 0
#define INIT_PREFIX "MPIX_"
#define INIT(Name) MPIX_##Name##_init
#else
#define HAS_MPI4 1
#define INIT_PREFIX "MPI_"
#define INIT(Name) MPI_##Name##_init
#endif

/* Calls a function, or its large-count version. */
#define HAS_LARGE (MPI_VERSION >= 4)
#if HAS_LARGE
#define LARGE_COUNT(function) function##_c
#define SIZED(large, function, ...) ((large) ? LARGE_COUNT(function)(__VA_ARGS__) : function(__VA_ARGS__))
#else
#define SIZED(large, function, ...) ((void)(large), function(__VA_ARGS__))
#endif

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

#endif
