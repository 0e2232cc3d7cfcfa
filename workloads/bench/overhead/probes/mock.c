/* An MPI with MPICH's ABI that moves nothing and pretends to have as many ranks
 * as MOCK_RANKS says. This process is the one in the middle. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { GRID = 0x04000001, COMM_NULL = 0x04000000 };

static int size(void) { return atoi(getenv("MOCK_RANKS")); }
static int give(int *result, int value) { return *result = value, 0; }

void *MPI_T_PVAR_ALL_HANDLES;

int PMPI_Get_library_version(char *text, int *length) { return give(length, strlen(strcpy(text, "a mock"))); }
int PMPI_Type_size_x(int type, int64_t *bytes) { return *bytes = type >> 8 & 0xff, 0; }
int PMPI_Initialized(int *flag) { return give(flag, 1); }
int PMPI_Comm_group(int comm, int *group) { return give(group, comm); }
int PMPI_Comm_get_parent(int *parent) { return give(parent, COMM_NULL); }

int PMPI_Group_size(int group, int *result) { return (void)group, give(result, size()); }
int PMPI_Comm_size(int comm, int *result) { return PMPI_Group_size(comm, result); }
int PMPI_Group_rank(int group, int *result) { return (void)group, give(result, size() / 2); }

int PMPI_Group_translate_ranks(int from, int count, const int *ranks, int to, int *result) {
    (void)from, (void)to;
    memcpy(result, ranks, count * sizeof *ranks);
    return 0;
}

int MPI_Cart_create(int comm, int count, const int *sides, const int *periodic, int reorder, int *grid) {
    (void)comm, (void)count, (void)sides, (void)periodic, (void)reorder;
    return give(grid, GRID);
}

#define SUCCEEDS(name) int name() { return 0; }
SUCCEEDS(MPI_Init) SUCCEEDS(MPI_Finalize) SUCCEEDS(MPI_Send) SUCCEEDS(MPI_Allreduce)

/* gomon wants these to exist. */
SUCCEEDS(MPIR_Dup_fn) SUCCEEDS(PMPI_Finalized) SUCCEEDS(PMPI_Comm_rank) SUCCEEDS(PMPI_Comm_remote_size)
SUCCEEDS(PMPI_Comm_test_inter) SUCCEEDS(PMPI_Comm_remote_group) SUCCEEDS(PMPI_Comm_get_name)
SUCCEEDS(PMPI_Comm_call_errhandler) SUCCEEDS(PMPI_Win_get_group) SUCCEEDS(PMPI_Group_free) SUCCEEDS(PMPI_Topo_test)
SUCCEEDS(PMPI_Cartdim_get) SUCCEEDS(PMPI_Cart_shift) SUCCEEDS(PMPI_Graph_neighbors_count) SUCCEEDS(PMPI_Graph_neighbors)
SUCCEEDS(PMPI_Dist_graph_neighbors_count) SUCCEEDS(PMPI_Dist_graph_neighbors) SUCCEEDS(PMPI_T_category_get_info)
SUCCEEDS(PMPI_T_pvar_get_index) SUCCEEDS(PMPI_T_pvar_get_num) SUCCEEDS(PMPI_Group_incl)
