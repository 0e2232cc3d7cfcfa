#include <mpi.h>

namespace grid {
template <class T> struct Halo {
	T cells[4] = {};
	__attribute__((always_inline)) void sum() {
		MPI_Allreduce(MPI_IN_PLACE, cells, 4, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // site: MPI_Allreduce grid::Halo<int>::sum 3 48
	}
	__attribute__((noinline)) void swap(int peer) {
		MPI_Sendrecv_replace(cells, 3, MPI_INT, peer, 0, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // site: MPI_Sendrecv_replace grid::Halo<int>::swap 3 36
		sum();
	}
};
}

int main(int argc, char **argv) {
	int rank;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	grid::Halo<int> halo;
	for (int i = 0; i < 3; i++)
		halo.swap(1 - rank);
	MPI_Finalize();
}
