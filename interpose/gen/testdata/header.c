/* Declares all that an MPI offers, and links with it. */
#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

_Static_assert(sizeof(MPI_Aint) == 8 && sizeof(MPI_Count) == 8, "the wrappers take these as int64_t");

int main(void) { return MPI_Initialized(&(int){0}); }
