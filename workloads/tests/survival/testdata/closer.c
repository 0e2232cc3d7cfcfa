/* Sends as harm.c does, on the mock MPI, which needs no descriptor.
 * closer all: closes them all before a flush, and then gives the low numbers to a file, which must stay empty and open.
 * closer one: leaves one free. */
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

int MPI_Init(int *, char ***), MPI_Finalize(void), MPI_Pcontrol(int, ...), MPI_Send(const void *, int, int, int, int, int);

enum { WORLD = 0x44000000, CHAR = 0x4c000101 };

int main(int argc, char **argv) {
    int all = !strcmp(argv[argc - 1], "all"), taken = all ? 64 : 0;
    MPI_Init(0, 0);
    MPI_Send("p", 1, CHAR, 0, 0, WORLD);
    for (int fd = all ? 0 : 3; fd < 1024; fd++)
        close(fd);
    if (!all)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){4, 4});
    MPI_Pcontrol(2);
    for (int fd = 0; fd < taken; fd++)
        if (open("mine", O_WRONLY | O_CREAT, 0666) != fd)
            return 1;
    MPI_Send("pa", 2, CHAR, 0, 0, WORLD);
    MPI_Finalize();
    for (int fd = 0; fd < taken; fd++)
        if (lseek(fd, 0, SEEK_END) != 0)
            return 2;
    unlink("mine");
    return 0;
}
