#include <mpi.h>

int main() {
	MPI::Init();
	// Named in full, the method is not virtual, and so can be inlined.
	MPI::COMM_WORLD.MPI::Comm::Barrier(); // site: MPI_Barrier main 1 0
	MPI::Finalize();
}
