#include "arena.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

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
static char *file;
static bool file_is_behind; /* it could not grow, so later chunks are in memory only */

struct header *arena_header(void) { return (struct header *)first->base; }
const char *arena_file(void) { return file; }
size_t arena_size(void) { return last->offset + last->used; }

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

bool arena_move_to_file(const char *path) {
    char *draft;
    int fd = open_draft(path, &draft);
    bool moved = fd >= 0;
    arena_lock();
    if (moved) {
        /* The mapping keeps this lock after the descriptor is closed, until
         * the process ends: it tells readers that the rank is alive. */
        flock(fd, LOCK_EX | LOCK_NB);
        arena_header()->used = arena_size();
    }
    for (const struct chunk *chunk = first; moved && chunk; chunk = chunk->next)
        moved = map_to_file(chunk, fd);
    moved = moved && link(draft, path) == 0;
    int error = errno;
    if (moved) {
        file = strdup(path);
        file_is_behind = false;
    }
    arena_unlock();
    if (fd >= 0) {
        unlink(draft);
        close(fd);
    }
    free(draft);
    errno = error;
    return moved;
}

void arena_remove_file(void) {
    arena_lock();
    if (file)
        unlink(file);
    free(file);
    file = NULL;
    arena_unlock();
}

/* The file is opened anew, so that the application has all its descriptors. */
static void extend_file(const struct chunk *chunk) {
    int fd = open(file, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (fd < 0 || !map_to_file(chunk, fd)) {
        warn(CAUSE_NO_COUNTER_FILE, "cannot extend %s: %m; counting goes on, but a crash would lose part of it", file);
        file_is_behind = true;
        arena_header()->flags |= FLAG_LOSSY;
    }
    if (fd >= 0)
        close(fd);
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
    if (file && !file_is_behind)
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

void arena_lock(void) { pthread_mutex_lock(&lock); }

void arena_unlock(void) {
    if (!file_is_behind && arena_header()->used != arena_size())
        __atomic_store_n(&arena_header()->used, arena_size(), __ATOMIC_RELEASE);
    pthread_mutex_unlock(&lock);
}

void arena_visit(void (*visit)(const struct record *, void *context), void *context) {
    for (const struct chunk *chunk = first; chunk; chunk = chunk->next) {
        for (size_t at = chunk == first ? sizeof(struct header) : 0; at < chunk->used;) {
            const struct record *record = (const struct record *)(chunk->base + at);
            visit(record, context);
            at += record->size;
        }
    }
}
