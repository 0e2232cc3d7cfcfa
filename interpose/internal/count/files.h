/* The size rules of MPI-IO. */
#ifndef GOMON_FILES_H
#define GOMON_FILES_H

#include "types.h"

INLINE uint64_t bytes_written(int64_t count, handle type) { return bytes_of(count, type_peek(type)); }

/* A read can end early, at the end of the file. Every library keeps a status's count in bytes, so MPI_CHAR retrieves it. */
INLINE uint64_t bytes_read(int64_t count, handle type, const void *status) {
    int64_t asked = bytes_written(count, type), got = asked;
    if (mpi.Get_elements_x)
        mpi.Get_elements_x(status, mpi.abi.char_type.value, &got);
    return got >= 0 && got < asked ? got : asked;
}

#endif
