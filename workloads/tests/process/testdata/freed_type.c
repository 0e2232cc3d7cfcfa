/* On 2 ranks. While rank 0 waits in MPI_Alltoallw, another of its threads frees
 * the type and makes a larger one, which may get the same handle. */
#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

static MPI_Datatype make_type(int bytes) {
    MPI_Datatype type;
    MPI_Type_contiguous(bytes, MPI_BYTE, &type);
    MPI_Type_commit(&type);
    return type;
}

static void *replace_type(void *type) {
    sleep(1);
    MPI_Type_free(type);
    *(MPI_Datatype *)type = make_type(1000);
    PMPI_Send(NULL, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    return NULL;
}

int main(void) {
    int rank;
    char out[32] = "", in[32];
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Datatype type = make_type(16), types[] = {type, type};
    pthread_t thread;
    if (rank == 0)
        pthread_create(&thread, NULL, replace_type, &type);
    else
        MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Alltoallw(out, (int[]){1, 1}, (int[]){0, 16}, types, in, (int[]){1, 1}, (int[]){0, 16}, types, MPI_COMM_WORLD);
    if (rank == 0)
        pthread_join(thread, NULL);
    MPI_Type_free(&type);
    return MPI_Finalize();
}
