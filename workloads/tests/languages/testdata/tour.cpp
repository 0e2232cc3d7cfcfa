// The tour of tour_test.go. MPI starts before main and ends after it, in the
// constructor and destructor of a global, and an exception passes by on the way.
#define OMPI_SKIP_MPICXX
#include <mpi.h>

#include <stdexcept>

namespace {

const MPI_Comm world = MPI_COMM_WORLD;
int rank, left, right, a[64], b[64];

struct Environment {
    Environment() {
        MPI_Init(nullptr, nullptr);
        MPI_Comm_rank(world, &rank);
        right = (rank + 1) % 3;
        left = (rank + 2) % 3;
    }
    ~Environment() { MPI_Finalize(); }
} environment;

void pass(MPI_Datatype type, int count) {
    MPI_Request request;
    MPI_Type_commit(&type);
    MPI_Isend(a, 1, type, right, 0, world, &request);
    MPI_Recv(b, count, MPI_INT, left, 0, world, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Type_free(&type);
}

void raise_error(MPI_Comm *, int *, ...) { throw std::runtime_error("MPI"); }

// C++ libraries turn errors into exceptions, which unwind through the wrapper.
void fail() {
    MPI_Comm comm;
    MPI_Errhandler handler;
    MPI_Comm_dup(world, &comm);
    MPI_Comm_create_errhandler(raise_error, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    try {
        MPI_Send(a, 1, MPI_INT, 99, 0, comm);
        MPI_Abort(world, 9);
    } catch (const std::runtime_error &) {
    }
}

void sends() {
    MPI_Sendrecv(a, 5, MPI_INT, right, 0, b, 5, MPI_INT, left, 0, world, MPI_STATUS_IGNORE);

    MPI_Datatype type;
    MPI_Type_vector(2, 1, 3, MPI_INT, &type);
    pass(type, 2);
    MPI_Type_contiguous(7, MPI_INT, &type);
    pass(type, 7);

    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Recv_init(b, 3, MPI_INT, left, 0, world, &requests[0]);
    MPI_Send_init(a, 3, MPI_INT, right, 0, world, &requests[1]);
    for (auto &request : requests)
        MPI_Start(&request);
    MPI_Waitall(2, requests, statuses);
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, statuses);
    for (auto &request : requests)
        MPI_Request_free(&request);

    MPI_Comm reversed;
    MPI_Comm_split(world, 0, -rank, &reversed);
    MPI_Comm_set_name(reversed, "reversed");
    MPI_Send(a, 6, MPI_INT, rank == 2 ? 1 : MPI_PROC_NULL, 0, reversed);
    if (rank == 1)
        MPI_Recv(b, 6, MPI_INT, 0, 0, reversed, MPI_STATUS_IGNORE);
    MPI_Comm_free(&reversed);
}

void collectives() {
    const int ones[] = {1, 1, 1}, places[] = {0, 8, 16}, counts[] = {rank + 1, rank + 2, rank + 3}, size = 3;
    MPI_Bcast(a, 7, MPI_INT, 1, world);
    MPI_Allreduce(MPI_IN_PLACE, a, 2, MPI_INT, MPI_SUM, world);
    MPI_Allgather(MPI_IN_PLACE, 9, MPI_INT, a, 3, MPI_INT, world);
    MPI_Gather(rank ? b : MPI_IN_PLACE, rank ? 4 : 9, MPI_INT, a, 4, MPI_INT, 0, world);
    MPI_Alltoallv(MPI_IN_PLACE, ones, places, MPI_INT, a, counts, places, MPI_INT, world);
    const MPI_Datatype sent[] = {MPI_INT, MPI_DOUBLE, MPI_CHAR}, received[] = {sent[rank], sent[rank], sent[rank]};
    MPI_Alltoallw(a, ones, places, sent, b, ones, places, received, world);
    MPI_Request request;
    MPI_Ibarrier(world, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    MPI_Comm ring;
    MPI_Cart_create(world, 1, &size, ones, false, &ring);
    MPI_Neighbor_alltoall(a, 5, MPI_INT, b, 5, MPI_INT, ring);
    MPI_Comm_free(&ring);
}

void one_sided() {
    static int exposed[64];
    MPI_Win window;
    MPI_Win_create(exposed, sizeof exposed, sizeof(int), MPI_INFO_NULL, world, &window);
    MPI_Win_fence(0, window);
    MPI_Put(a, 2, MPI_INT, right, 0, 2, MPI_INT, window);
    MPI_Get(b, 3, MPI_INT, right, 8, 3, MPI_INT, window);
    MPI_Accumulate(a, 4, MPI_INT, right, 16, 4, MPI_INT, MPI_SUM, window);
    MPI_Fetch_and_op(a, b + 8, MPI_INT, right, 24, MPI_NO_OP, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

void io() {
    MPI_File file;
    MPI_File_open(world, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 16 * rank, a, 8, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_ordered(file, a, 8, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

} // namespace

int main() {
    fail();
    sends();
    collectives();
    one_sided();
    io();
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, [](MPI_Comm, int, void *, void *) { return MPI_Barrier(world); }, &key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
}
