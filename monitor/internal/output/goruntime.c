#include "goruntime.h"

#include <elf.h>
#include <fenv.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "_cgo_export.h"
#include "self.h"
#include "system.h"

#define MB ((size_t)1 << 20)

/* What the runtime takes, with a margin. It ends the process if it is refused. */
#define GO_ADDRESS_SPACE (1800 * MB)
#define GO_HEAP (160 * MB)
enum { GO_THREADS = 6, GO_DESCRIPTORS = 4, HEAP_PER_SNAPSHOT_BYTE = 32 };

/* While the application still runs, Go may take only this part of what is left. */
enum { SHARE_WHILE_RUNNING = 8 };

struct go_signal {
    int32_t flags;
    const char *name;
    size_t name_length;
};

/* cmd/libgomon/link.sh lays these two open. They are weak so that a plain
 * `go build` links; the runtime then starts at load as usual. */
extern void (*const __start_gomon_go_start[])(int argc, char **argv, char **envp) __attribute__((weak));
extern struct go_signal go_signals[NSIG] __asm__("runtime.sigtable") __attribute__((weak));

static bool started;

static bool can_map(size_t size, int protection) {
    void *trial = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return trial != MAP_FAILED && munmap(trial, size) == 0;
}

static bool can_open_descriptors(void) {
    int trials[GO_DESCRIPTORS], count = 0;
    while (count < GO_DESCRIPTORS && (trials[count] = eventfd(0, EFD_CLOEXEC)) >= 0)
        count++;
    for (int i = 0; i < count; i++)
        close(trials[i]);
    return count == GO_DESCRIPTORS;
}

/* Each thread starts the next and waits for it, so all exist at once. */
static void *nest_threads(void *remaining) {
    pthread_t thread;
    void *reached = NULL;
    if (!remaining)
        return &started;
    if (start_thread(&thread, nest_threads, (void *)((uintptr_t)remaining - 1)))
        pthread_join(thread, &reached);
    return reached;
}

static const char *find_obstacle(size_t snapshot_size) {
    size_t share = run_active ? SHARE_WHILE_RUNNING : 1;
    size_t heap = GO_HEAP + HEAP_PER_SNAPSHOT_BYTE * snapshot_size;
    if (!can_map(heap, PROT_READ | PROT_WRITE) || (!started && !can_map(share * GO_ADDRESS_SPACE + heap, PROT_NONE)))
        return "there is too little memory to format profiles (see ulimit -v)";
    if (started)
        return NULL;
    if (!can_open_descriptors())
        return "there are too few file descriptors to format profiles (see ulimit -n)";
    if (!nest_threads((void *)GO_THREADS))
        return "there are too few threads to format profiles (see ulimit -u)";
    if (go_signals && strncmp(go_signals[SIGCHLD].name, "SIGCHLD", 7))
        return "libgomon was built with a Go release that it does not know";
    return NULL;
}

static void start_runtime(void) {
    /* With no flags in its table, Go installs no handler and unblocks no signal. */
    for (int signal = 0; signal < NSIG; signal++)
        go_signals[signal].flags = 0;

    /* Go expects the environment after argv, and the auxiliary vector after
     * that. It gets its own, so that the user's GO* variables do not reach it. */
    static uintptr_t vector[32];
    static char seed[16]; /* Go overwrites it */
    const char *strings[] = {"gomon", NULL, "GOMAXPROCS=1",
                             "GODEBUG=asyncpreemptoff=1,containermaxprocs=0,updatemaxprocs=0", NULL};
    const unsigned long inherited[] = {AT_HWCAP, AT_HWCAP2, AT_SYSINFO_EHDR};
    uintptr_t *next = vector;
    for (size_t i = 0; i < LENGTH(strings); i++)
        *next++ = (uintptr_t)strings[i];
    for (size_t i = 0; i < LENGTH(inherited); i++) {
        *next++ = inherited[i];
        *next++ = getauxval(inherited[i]);
    }
    *next++ = AT_PAGESZ; /* Go aborts without it, and an old getauxval can give 0 */
    *next++ = getpagesize();
    *next++ = AT_RANDOM;
    *next++ = (uintptr_t)seed;

    struct rlimit descriptors; /* Go raises the limit */
    getrlimit(RLIMIT_NOFILE, &descriptors);
    __start_gomon_go_start[0](1, (char **)vector, (char **)vector + 2);
    gomonSettle();
    setrlimit(RLIMIT_NOFILE, &descriptors);
}

struct request {
    const struct header *snapshot;
    char *text;
    size_t size;
};

static void *render(void *argument) {
    struct request *request = argument;
    fesetenv(FE_DFL_ENV); /* the application may trap on floating-point exceptions */
    if (!started && __start_gomon_go_start)
        start_runtime();
    started = true;
    request->text = gomonRender((void *)request->snapshot, request->snapshot->used, &request->size);
    return NULL;
}

/* Go is entered from a thread of its own: it changes the signal stack of any
 * thread that calls it, and its threads inherit the caller's signal mask. */
char *go_render(const struct header *snapshot, size_t *size, const char **obstacle) {
    struct request request = {.snapshot = snapshot};
    pthread_t thread;
    if ((*obstacle = find_obstacle(snapshot->used)))
        return NULL;
    *obstacle = "the profile could not be formatted";
    if (start_thread(&thread, render, &request))
        pthread_join(thread, NULL);
    *size = request.size;
    return request.text;
}
