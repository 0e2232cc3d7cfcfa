/* churn free|keep N: sends on N communicators, with N datatypes, persistent
 * requests and now and then a thread. Prints how much the process grew, in kB,
 * after the first tenth. Each communicator is a copy of the one before. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long resident(void) {
    long pages = 0;
    FILE *sizes = fopen("/proc/self/statm", "r");
    int found = fscanf(sizes, "%*d %ld", &pages);
    fclose(sizes);
    return found * pages * getpagesize() / 1024;
}

static MPI_Comm comm;

static void *send_once(void *bytes) {
    char out[8] = "", in[8];
    MPI_Datatype type;
    MPI_Request request;
    MPI_Type_contiguous(*(int *)bytes, MPI_CHAR, &type);
    MPI_Type_commit(&type);
    MPI_Send_init(out, 1, type, 0, 0, comm, &request);
    MPI_Start(&request);
    MPI_Recv(in, 1, type, 0, 0, comm, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    MPI_Type_free(&type);
    return NULL;
}

int main(int argc, char **argv) {
    int provided, rounds = atoi(argv[2]);
    long before = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    for (int round = 0; round < rounds; round++) {
        MPI_Comm previous = comm;
        MPI_Comm_dup(previous, &comm);
        if (!strcmp(argv[1], "free"))
            MPI_Comm_free(&previous);
        if (round % 2) {
            char name[32];
            sprintf(name, "round %d", round);
            MPI_Comm_set_name(comm, name);
        }
        int bytes = 1 + round % 8;
        pthread_t thread;
        if (round % 101 || pthread_create(&thread, NULL, send_once, &bytes))
            send_once(&bytes);
        else
            pthread_join(thread, NULL);
        if (round == rounds / 10)
            before = resident();
    }
    printf("%ld\n", resident() - before);
    return MPI_Finalize();
}
