#include "arena.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "file_lock.h"
#include "lock.h"
#include "warn.h"

/* Multiples of every page size. */
enum { SMALLEST_CHUNK = 64 << 10, LARGEST_CHUNK = 4 << 20 };

/* Each chunk is a mapping of its own, so no address space is reserved ahead. */
struct chunk {
    char *base;
    size_t offset, size, used;
    struct chunk *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct chunk *first, *last;
static char file[PATH_MAX];
static struct stat file_info;
static bool file_is_behind; /* it could not grow, so later chunks are in memory only */

struct header *arena_header(void) { return (struct header *)first->base; }
const char *arena_file(void) { return *file ? file : NULL; }

static size_t arena_size(void) { return last->offset + last->used; }

static struct chunk *new_chunk(size_t offset, size_t size) {
    struct chunk *chunk = malloc(sizeof *chunk);
    void *base = chunk ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) : MAP_FAILED;
    if (base == MAP_FAILED) {
        free(chunk);
        return NULL;
    }
    *chunk = (struct chunk){.base = base, .offset = offset, .size = size};
    return chunk;
}

/* Writing the pages first claims their disk space: on a full disk, the first
 * store to a hole in the file would raise SIGBUS. */
static bool map_to_file(const struct chunk *chunk, int fd) {
    if (lseek(fd, chunk->offset, SEEK_SET) < 0 || !write_all(fd, chunk->base, chunk->size))
        return false;
    /* A MAP_FIXED that fails may leave a hole, so map elsewhere and then move. */
    void *mapped = mmap(NULL, chunk->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, chunk->offset);
    if (mapped == MAP_FAILED)
        return false;
    /* Not through libc: UCX hooks mremap there, and drops the last argument. */
    if (syscall(SYS_mremap, mapped, chunk->size, chunk->size, MREMAP_MAYMOVE | MREMAP_FIXED, chunk->base) == -1) {
        munmap(mapped, chunk->size);
        return false;
    }
    /* A forked child must neither count into the file nor keep it locked. */
    madvise(chunk->base, chunk->size, MADV_DONTFORK);
    return true;
}

bool arena_create(const struct header *header) {
    first = last = new_chunk(0, SMALLEST_CHUNK);
    if (!first)
        return false;
    *arena_header() = *header;
    first->used = sizeof *header;
    return true;
}

/* The header goes in last, so that a file is either whole or plainly empty. */
static bool move_chunks(int fd) {
    struct header header = *arena_header();
    header.used = arena_size();
    *arena_header() = (struct header){0};
    bool moved = true;
    for (const struct chunk *chunk = first; moved && chunk; chunk = chunk->next)
        moved = map_to_file(chunk, fd);
    memcpy(first->base + sizeof header.magic, (char *)&header + sizeof header.magic, sizeof header - sizeof header.magic);
    atomic_signal_fence(memory_order_seq_cst);
    memcpy(arena_header()->magic, header.magic, sizeof header.magic);
    return moved;
}

bool arena_move_to_file(const char *path) {
    /* It is read-only, because whoever truncated it would kill the rank with SIGBUS. */
    const int flags = O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC;
    CLOSED_AT_END int fd = open(path, flags, 0444);
    if (fd < 0 && errno == ENOENT && make_parents(path))
        fd = open(path, flags, 0444);
    if (fd < 0)
        return false;
    file_lock_take(path, fd);
    arena_lock();
    /* monagg recover removes an empty file that nobody has locked yet. */
    errno = ENOENT;
    bool moved = fstat(fd, &file_info) == 0 && file_info.st_nlink && move_chunks(fd);
    int error = errno;
    if (moved) {
        strcpy(file, path);
        file_is_behind = false;
    } else {
        unlink(path);
        file_lock_release();
    }
    arena_unlock();
    errno = error;
    return moved;
}

void arena_remove_file(void) {
    arena_lock();
    if (*file)
        unlink(file);
    *file = '\0';
    file_lock_release();
    arena_unlock();
}

static bool is_the_file(const struct stat *info) {
    errno = ENOENT;
    return info->st_dev == file_info.st_dev && info->st_ino == file_info.st_ino;
}

int arena_open_file(void) {
    struct stat info;
    if (lstat(file, &info) || !is_the_file(&info))
        return -1;
    chmod(file, file_info.st_mode | S_IWUSR);
    int fd = open(file, O_RDWR | O_CLOEXEC | O_NOFOLLOW), error = errno;
    chmod(file, file_info.st_mode);
    errno = error;
    return fd;
}

/* The file is opened anew, since the program could have closed any descriptor that the rank kept. */
static void extend_file(const struct chunk *chunk) {
    CLOSED_AT_END int fd = arena_open_file();
    if (fd < 0 || !map_to_file(chunk, fd)) {
        warn(CAUSE_NO_COUNTER_FILE, "cannot extend %s: %m; counting goes on, but a crash would lose part of it", file);
        file_is_behind = true;
        arena_header()->flags |= FLAG_LOSSY;
    }
}

static struct record *take(enum record_type type, size_t size) {
    struct record *record = (struct record *)(last->base + last->used);
    *record = (struct record){type, size};
    last->used += size;
    return record;
}

static bool grow(size_t needed) {
    size_t size = last->size < LARGEST_CHUNK ? 2 * last->size : LARGEST_CHUNK;
    while (size < needed)
        size *= 2;
    struct chunk *chunk = new_chunk(last->offset + last->size, size);
    if (!chunk)
        return false;
    if (last->used < last->size)
        take(RECORD_PAD, last->size - last->used);
    if (*file && !file_is_behind)
        extend_file(chunk);
    last = last->next = chunk;
    return true;
}

void *arena_append(enum record_type type, size_t size) {
    size = record_size(size);
    if (size > last->size - last->used && !grow(size))
        return NULL;
    return take(type, size);
}

void arena_lock(void) { lock_take(&lock); }

void arena_unlock(void) {
    if (!file_is_behind && arena_header()->used != arena_size())
        __atomic_store_n(&arena_header()->used, arena_size(), __ATOMIC_RELEASE);
    lock_release(&lock);
}
