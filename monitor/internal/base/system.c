#include "system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

int64_t now(void) {
    struct timespec t;
    clock_gettime(CLOCK_REALTIME, &t);
    return t.tv_sec * SECOND + t.tv_nsec;
}

char *formatted(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : text;
}

size_t read_start(const char *path, char *buffer, size_t size) {
    ssize_t length = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        length = read(fd, buffer, size - 1);
        close(fd);
    }
    if (length < 0)
        length = 0;
    buffer[length] = '\0';
    return length;
}

static bool write_through(int fd, const char *data, size_t size) {
    while (size > 0) {
        ssize_t written = write(fd, data, size);
        if (written >= 0) {
            data += written;
            size -= written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

bool write_all(int fd, const void *data, size_t size) {
    sigset_t raised, before, pending;
    sigemptyset(&raised);
    sigaddset(&raised, SIGPIPE);
    sigaddset(&raised, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &raised, &before);
    sigpending(&pending);

    bool done = write_through(fd, data, size);
    int error = errno;
    int ours = error == EPIPE ? SIGPIPE : error == EFBIG ? SIGXFSZ : 0;
    if (!done && ours && !sigismember(&pending, ours)) {
        sigemptyset(&raised);
        sigaddset(&raised, ours);
        sigtimedwait(&raised, NULL, &(struct timespec){0});
    }

    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return done;
}

const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool make_parents(const char *path) {
    char *copy = strdup(path);
    bool made = copy;
    for (char *slash = copy; made && *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        made = access(copy, F_OK) == 0 || mkdir(copy, 0777) == 0 || errno == EEXIST;
        *slash = '/';
    }
    free(copy);
    return made;
}

int open_draft(const char *path, char **draft) {
    /* The time keeps the name apart from that of the same pid on another host. */
    *draft = formatted("%.*s.gomon-%d-%llx.tmp", (int)(file_name(path) - path), path, (int)getpid(), (long long)now());
    if (!*draft)
        return -1;
    const int flags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC;
    int fd = open(*draft, flags, 0666);
    if (fd < 0 && errno == ENOENT && make_parents(path))
        fd = open(*draft, flags, 0666);
    return fd;
}

bool start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return !error;
}
