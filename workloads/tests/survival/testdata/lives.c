/* lives plain|close|fork: each rank sends 100 messages of 8 bytes to the next, and writes how many
 * descriptors it has of its counter file to the link ready.RANK. It then sends empty messages until the file go-on is there,
 * sends another 400 of 8 bytes, and kills itself.
 * close: it first closes those descriptors. fork: it first starts a child, which stays until the file over is there. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int rank, size;

static void pass_on(int times, int count) {
    for (double out = 0, in; times--;)
        MPI_Sendrecv(&out, count, MPI_DOUBLE, (rank + 1) % size, 0, &in, 1, MPI_DOUBLE, (rank + size - 1) % size, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
}

static int is_counter_file(int fd) {
    char link[64], path[4096] = "";
    sprintf(link, "/proc/self/fd/%d", fd);
    return readlink(link, path, sizeof path - 1) > 0 && strstr(path, ".counters");
}

static void linger(void) {
    for (int fd = 0; fd < 1100; fd++)
        if (!is_counter_file(fd)) /* the launcher would wait for them */
            close(fd);
    for (int waits = 0; waits < 12000 && access("over", F_OK); waits++)
        usleep(10000);
    _exit(0);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int held = 0;
    for (int fd = 0; fd < 1100; fd++)
        if (is_counter_file(fd) && ++held && !strcmp(argv[1], "close"))
            close(fd);
    if (!strcmp(argv[1], "fork")) {
        int gate[2];
        if (pipe(gate))
            return 1;
        if (!fork())
            setsid(), linger();
        close(gate[1]);
        if (read(gate[0], gate + 1, 1))
            return 1;
    }
    pass_on(100, 1);
    char name[32], text[32];
    sprintf(name, "ready.%d", rank);
    sprintf(text, "%d", held);
    if (symlink(text, name))
        return 1;
    for (int go = 0; !go; usleep(2000)) {
        pass_on(1, 0);
        go = !access("go-on", F_OK);
        PMPI_Bcast(&go, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    pass_on(400, 1);
    PMPI_Barrier(MPI_COMM_WORLD);
    return raise(SIGKILL);
}
