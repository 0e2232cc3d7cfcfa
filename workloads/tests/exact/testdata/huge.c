/* One rank sends itself 4,097 MiB four times, from pages never written and into the same MiB over and over. */
#include <sys/mman.h>

#include "known.h"

enum { MIB = 1 << 20, MIBS = 4097 };

static void run(void) {
    share_cores(false);
    size_t size = (size_t)MIBS * MIB;
    void *zeros = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert(zeros != MAP_FAILED);
    madvise(zeros, size, MADV_HUGEPAGE);
    static char sink[MIB];
    MPI_Datatype mib, whole, overlapping;
    MPI_Type_contiguous(MIB, MPI_BYTE, &mib);
    MPI_Type_contiguous(MIBS, mib, &whole);
    MPI_Type_create_hvector(MIBS, MIB, 0, MPI_BYTE, &overlapping);
    MPI_Type_commit(&mib);
    MPI_Type_commit(&whole);
    MPI_Type_commit(&overlapping);

    MPI_Sendrecv(zeros, MIBS, mib, 0, 0, sink, 1, overlapping, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#if MPI_VERSION >= 4
    MPI_Sendrecv_c(zeros, size, MPI_BYTE, 0, 0, sink, 1, overlapping, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#else
    MPI_Sendrecv(zeros, MIBS, mib, 0, 0, sink, 1, overlapping, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#endif
    for (int i = 0; i < 2; i++)
        MPI_Sendrecv(zeros, 1, whole, 0, 0, sink, 1, overlapping, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&mib);
    MPI_Type_free(&whole);
    MPI_Type_free(&overlapping);
}
