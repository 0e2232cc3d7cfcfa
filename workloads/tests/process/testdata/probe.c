/* Finds MPI-4 functions by dlsym, and calls them if the library has them. On 2 ranks. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

typedef const MPI_Count *counts;
typedef const MPI_Aint *offsets;

static void check(int holds) {
    if (!holds)
        MPI_Abort(MPI_COMM_WORLD, 9);
}

int main(void) {
    int (*bcast)(void *, MPI_Count, MPI_Datatype, int, MPI_Comm) = dlsym(RTLD_DEFAULT, "MPI_Bcast_c");
    int (*gatherv)(const void *, MPI_Count, MPI_Datatype, void *, counts, offsets, MPI_Datatype, int, MPI_Comm) =
        dlsym(RTLD_DEFAULT, "MPI_Gatherv_c");
    int (*ialltoallv)(const void *, counts, offsets, MPI_Datatype, void *, counts, offsets, MPI_Datatype, MPI_Comm,
                      MPI_Request *) = dlsym(RTLD_DEFAULT, "MPI_Ialltoallv_c");
    int (*barrier_init)(MPI_Comm, MPI_Info, MPI_Request *) = dlsym(RTLD_DEFAULT, "MPI_Barrier_init");
    int (*send)(const void *, MPI_Count, MPI_Datatype, int, int, MPI_Comm) = dlsym(RTLD_DEFAULT, "MPI_Send_c");

    int rank;
    MPI_Request request;
    MPI_Comm world = MPI_COMM_WORLD;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(world, &rank);
    if (!bcast) {
        if (rank == 0)
            puts("absent");
        return MPI_Finalize();
    }

    char text[16] = "", gathered[16] = "";
    strcpy(text, rank ? "..." : "abc");
    check(!bcast(text, 3, MPI_CHAR, 0, world) && !strcmp(text, "abc"));

    void *unreadable = (void *)8;
    check(!gatherv(text, rank + 1, MPI_CHAR, gathered, rank ? unreadable : (MPI_Count[]){1, 2},
                   rank ? unreadable : (MPI_Aint[]){2, 0}, MPI_CHAR, 0, world));
    check(rank || !strcmp(gathered, "aba"));

    const MPI_Count sizes[] = {4, 4};
    const MPI_Aint places[] = {0, 4};
    for (int i = 0; i < 3; i++) {
        check(!ialltoallv(rank ? "ccccdddd" : "aaaabbbb", sizes, places, MPI_CHAR, gathered, sizes, places, MPI_CHAR, world, &request));
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        check(!strcmp(gathered, rank ? "bbbbdddd" : "aaaacccc"));
    }

    check(!barrier_init(world, MPI_INFO_NULL, &request));
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);

    /* A count of over 32 bits. */
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    if (rank == 0)
        puts(send(text, (1LL << 32) + 1, MPI_CHAR, MPI_PROC_NULL, 0, world) ? "refused" : "sent");
    return MPI_Finalize();
}
