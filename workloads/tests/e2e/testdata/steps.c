/* Does what its arguments say, one step each:
 *   send:N      N bytes to self                 alltoall:N  N bytes to each rank
 *   barrier     on the world                    private     a barrier on MPI_COMM_SELF
 *   ibarrier    non-blocking, on the world      sleep:MS
 *   alloc       a pml_monitoring_flush handle   write:PREFIX, null, stop  act on it
 *   pcontrol:N  MPI_Pcontrol(N)                 phase:NAME  gomon_phase
 *   status      prints the process's signal masks and its limit on files */
#include <gomon.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void check(int error) {
    if (error != MPI_SUCCESS)
        MPI_Abort(MPI_COMM_WORLD, 9);
}

static void *idle(void *argument) { return argument; }

static void print_status(void) {
    pthread_t thread; /* glibc installs a handler of its own with the first thread */
    pthread_create(&thread, NULL, idle, NULL);
    pthread_join(thread, NULL);

    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    printf("files %lu\n", (unsigned long)files.rlim_cur);
    char line[256];
    FILE *status = fopen("/proc/thread-self/status", "r");
    while (fgets(line, sizeof line, status))
        if (!strncmp(line, "SigCgt", 6) || !strncmp(line, "SigIgn", 6) || !strncmp(line, "SigBlk", 6))
            fputs(line, stdout);
    fclose(status);
}

int main(int argc, char **argv) {
    struct rlimit files; /* a Go runtime in the rank would raise this to the hard limit */
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = 500;
    setrlimit(RLIMIT_NOFILE, &files);

    int provided, index, count;
    MPI_T_pvar_session session;
    MPI_T_pvar_handle handle = MPI_T_PVAR_HANDLE_NULL;
    MPI_Comm world = MPI_COMM_WORLD;
    check(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    check(MPI_T_pvar_get_index("pml_monitoring_flush", MPI_T_PVAR_CLASS_GENERIC, &index));
    MPI_Init(NULL, NULL);
    check(MPI_T_pvar_session_create(&session));

    for (char **step = argv + 1; step < argv + argc; step++) {
        static char out[1024], in[1024];
        const char *nothing = NULL;
        MPI_Request request;
        if (!strncmp(*step, "send:", 5))
            MPI_Sendrecv(out, atoi(*step + 5), MPI_BYTE, 0, 0, in, sizeof in, MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
        else if (!strcmp(*step, "alloc"))
            check(MPI_T_pvar_handle_alloc(session, index, &world, &handle, &count) || MPI_T_pvar_start(session, handle));
        else if (!strncmp(*step, "write:", 6))
            check(MPI_T_pvar_write(session, handle, *step + 6));
        else if (!strcmp(*step, "null"))
            check(MPI_T_pvar_write(session, handle, &nothing));
        else if (!strcmp(*step, "stop"))
            check(MPI_T_pvar_stop(session, handle) || MPI_T_pvar_start(session, handle));
        else if (!strncmp(*step, "alltoall:", 9))
            MPI_Alltoall(out, atoi(*step + 9), MPI_BYTE, in, atoi(*step + 9), MPI_BYTE, world);
        else if (!strcmp(*step, "barrier") || !strcmp(*step, "private"))
            MPI_Barrier(**step == 'b' ? world : MPI_COMM_SELF);
        else if (!strcmp(*step, "ibarrier"))
            check(MPI_Ibarrier(world, &request) || MPI_Wait(&request, MPI_STATUS_IGNORE));
        else if (!strncmp(*step, "sleep:", 6))
            usleep(1000 * atoi(*step + 6));
        else if (!strncmp(*step, "pcontrol:", 9))
            check(MPI_Pcontrol(atoi(*step + 9)));
        else if (!strncmp(*step, "phase:", 6))
            gomon_phase(*step + 6);
        else
            print_status();
    }

    check(MPI_T_pvar_session_free(&session));
    check(MPI_T_finalize());
    MPI_Finalize();
    return 0;
}
