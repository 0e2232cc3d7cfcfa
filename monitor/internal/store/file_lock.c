#include "file_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base.h"

/* The lock's descriptor gets a high number, so that the program's own files get the numbers that they would without gomon. */
enum { HIGHEST_DESCRIPTOR = 1023, LOWEST_DESCRIPTOR = 63 };

static int held = -1;
static struct stat held_info;

static bool is_refused(int fd) { return flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK; }

/* On most file systems a mapping keeps the lock of a closed descriptor. An overlay maps the file below it instead. */
static bool mapping_keeps_lock(const char *path, int fd) {
    int probe = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (probe < 0)
        return false;
    flock(probe, LOCK_SH | LOCK_NB);
    void *page = mmap(NULL, 1, PROT_READ, MAP_SHARED, probe, 0);
    close(probe);
    bool keeps = is_refused(fd);
    if (page != MAP_FAILED)
        munmap(page, 1);
    return keeps;
}

void file_lock_take(const char *path, int fd) {
    file_lock_release();
    bool needs_descriptor = !mapping_keeps_lock(path, fd);
    /* A reader that tests whether the rank lives holds a shared lock for a moment. */
    for (int tries = 0; is_refused(fd) && tries < 1000; tries++)
        usleep(1000);
    if (needs_descriptor && fstat(fd, &held_info) == 0)
        for (int least = HIGHEST_DESCRIPTOR; held < 0 && least >= LOWEST_DESCRIPTOR; least /= 2)
            held = fcntl(fd, F_DUPFD_CLOEXEC, least);
}

void file_lock_release(void) {
    int fd = held, error = errno;
    held = -1;
    /* The program may have closed the descriptor, and given its number to a file of its own. */
    struct stat info;
    if (fd >= 0 && fstat(fd, &info) == 0 && info.st_dev == held_info.st_dev && info.st_ino == held_info.st_ino)
        close(fd);
    errno = error;
}
