// Prints the rank, the lowest rank that shares its memory, and the CPUs that it
// may run on. Ranks r and size-1-r exchange a message.
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <stdio.h>

int main(int argc, char **argv) {
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0) return 1;

    int rank, size, lowest;
    MPI_Comm node;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Allreduce(&rank, &lowest, 1, MPI_INT, MPI_MIN, node);
    static char message[4096];
    int mirror = size - 1 - rank;
    MPI_Sendrecv_replace(message, sizeof message, MPI_CHAR, mirror, 0, mirror, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    static char line[BUFSIZ]; // one write, so that the ranks' lines do not mix
    setvbuf(stdout, line, _IOLBF, sizeof line);
    printf("%d with %d on", rank, lowest);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &cpus)) printf(" %d", cpu);
    printf("\n");
    return MPI_Finalize();
}
