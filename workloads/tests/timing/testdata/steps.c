/* Takes steps while the test stops and resumes its processes, and for a while after. With "turns" the
 * ranks sleep, and are late by 10 ms in turn. With "fast" they call faster than gomon clocks every call. */
#include "program.h"

static int64_t steps_for(int64_t length, int is_fast) {
    int64_t in_receive = 0;
    for (int64_t end = now() + length, goes_on = 1; goes_on;) {
        for (int step = 0; step < (is_fast ? 10000 : 2); step++) {
            if (!is_fast)
                nap(step == rank ? 20 : 10);
            int peer = is_fast ? rank : 1 - rank;
            MPI_Request request;
            PMPI_Isend(NULL, 0, MPI_INT, peer, 0, MPI_COMM_WORLD, &request);
            in_receive += TIME(MPI_Recv(NULL, 0, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
            PMPI_Wait(&request, MPI_STATUS_IGNORE);
        }
        goes_on = length ? now() < end : access("go-on", F_OK) != 0;
        MPI_Allreduce(MPI_IN_PLACE, &goes_on, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    }
    return in_receive;
}

static void run(const char *how) {
    int is_fast = !strcmp(how, "fast");
    int64_t without_core = time_without_core(), began = now(), in_receive = steps_for(700 * MS, is_fast);
    announce("ready");
    in_receive += steps_for(0, is_fast);
    report("MPI_Recv", in_receive + steps_for(300 * MS, is_fast));
    report("wall", now() - began);
    report("without-core", time_without_core() - without_core);
    announce("done");
}
