/* A mock of the coming Open MPI, with one rank. It has MPI_Psend_init_c, so the plain call's count is an int. */
#include <stdio.h>

extern long ompi_mpi_comm_world[], ompi_mpi_comm_null[];

static int started, ended;

static int give(int *result, int value) { return *result = value, 0; }

#define DEFINE(name, ...)                                             \
    int MPI_##name(__VA_ARGS__) __attribute__((alias("PMPI_" #name))); \
    int PMPI_##name(__VA_ARGS__)

#pragma GCC diagnostic ignored "-Wunused-parameter"

DEFINE(Init, int *argc, char ***argv) { return give(&started, 1); }
DEFINE(Finalize, void) { return give(&ended, 1); }
DEFINE(Initialized, int *flag) { return give(flag, started); }
DEFINE(Finalized, int *flag) { return give(flag, ended); }
DEFINE(Get_library_version, char *text, int *length) { return give(length, sprintf(text, "Open MPI v6.0.0, a mock")); }
DEFINE(Type_size_x, long *type, long *bytes) { return *bytes = *type, 0; }
DEFINE(Comm_get_parent, long **parent) { return *parent = ompi_mpi_comm_null, 0; }
DEFINE(Comm_group, long *comm, long **group) { return *group = comm, comm != ompi_mpi_comm_world; }
DEFINE(Comm_rank, long *comm, int *rank) { return give(rank, 0); }
DEFINE(Comm_size, long *comm, int *size) { return give(size, 1); }
DEFINE(Group_rank, long *group, int *rank) { return give(rank, 0); }
DEFINE(Group_size, long *group, int *size) { return give(size, 1); }
DEFINE(Group_translate_ranks, long *from, int count, const int *ranks, long *to, int *result) { return give(result, *ranks); }

DEFINE(Send, const void *buffer, int count, long *type, int dest, int tag, long *comm) { return comm != ompi_mpi_comm_world; }
DEFINE(Start, long **request) { return 0; }

DEFINE(Psend_init_c, const void *buffer, int partitions, long count, long *type, int dest, int tag, long *comm, long *info, long **request) {
    static long requests[2], *next = requests;
    printf("%d of %ld\n", partitions, count);
    return *request = next++, 0;
}

DEFINE(Psend_init, const void *buffer, int partitions, int count, long *type, int dest, int tag, long *comm, long *info, long **request) {
    static long only;
    printf("%d of %d\n", partitions, count);
    return *request = &only, 0;
}

/* gomon wants these to exist. */
#define IDLE(name) int PMPI_##name(void) { return 0; }
IDLE(Comm_test_inter) IDLE(Comm_remote_group) IDLE(Comm_get_name) IDLE(Comm_call_errhandler)
IDLE(Win_get_group) IDLE(Group_incl) IDLE(Group_free) IDLE(Topo_test) IDLE(Cartdim_get) IDLE(Cart_shift)
IDLE(Graph_neighbors_count) IDLE(Graph_neighbors) IDLE(Dist_graph_neighbors_count) IDLE(Dist_graph_neighbors)
IDLE(T_category_get_info) IDLE(T_pvar_get_index) IDLE(T_pvar_get_num)
