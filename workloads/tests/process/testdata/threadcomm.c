/* Two threads of each process become ranks, and rank 0 sends to ranks 1 and 3. */
#include <mpi.h>
#include <stddef.h>

int main(void) {
    MPI_Comm threads;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &(int){0});
    MPIX_Threadcomm_init(MPI_COMM_WORLD, 2, &threads);
#pragma omp parallel num_threads(2)
    {
        int rank;
        MPIX_Threadcomm_start(threads);
        MPI_Comm_rank(threads, &rank);
        for (int peer = 1; rank == 0 && peer < 4; peer += 2)
            MPI_Send(&rank, 1, MPI_INT, peer, 0, threads);
        if (rank % 2)
            MPI_Recv(&rank, 1, MPI_INT, 0, 0, threads, MPI_STATUS_IGNORE);
        MPIX_Threadcomm_finish(threads);
    }
    MPIX_Threadcomm_free(&threads);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
