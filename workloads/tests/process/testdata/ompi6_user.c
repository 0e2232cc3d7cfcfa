/* Sends 24 bytes with ompi6.c or, if PARTITIONED, starts one partitioned send of each form. */
#include <stddef.h>

extern long ompi_mpi_comm_world[64], ompi_mpi_unsigned_long[64], ompi_mpi_char[64];

/* The plain call's count is declared wide here, to fill the half of its register that an int leaves undefined. */
typedef int psend_init(const void *, int, long, long *, int, int, long *, long *, long **);
psend_init MPI_Psend_init, MPI_Psend_init_c;
int MPI_Init(int *, char ***), MPI_Finalize(void), MPI_Start(long **), MPI_Send(const void *, int, long *, int, int, long *);

int main(void) {
    int error = MPI_Init(NULL, NULL);
#ifdef PARTITIONED
    long *plain, *large;
    error |= MPI_Psend_init("", 2, 0x5eed00000003, ompi_mpi_char, 0, 0, ompi_mpi_comm_world, NULL, &plain) || MPI_Start(&plain);
    error |= MPI_Psend_init_c("", 4, 0x100000001, ompi_mpi_char, 0, 0, ompi_mpi_comm_world, NULL, &large) || MPI_Start(&large);
#else
    error |= MPI_Send("", 3, ompi_mpi_unsigned_long, 0, 0, ompi_mpi_comm_world);
#endif
    return MPI_Finalize() || error;
}
