/* Makes a long call, after which gomon walks the stack, from each kind of frame that is hard to walk. */
#include <alloca.h>
#include <signal.h>
#include <ucontext.h>

#include "program.h"

enum { STACK = 1 << 17 };

static int calls;

static int query(void *state, MPI_Status *status) { return (void)state, (void)status, nap(40), MPI_SUCCESS; }
static int release(void *state) { return (void)state, MPI_SUCCESS; }
static int cancel(void *state, int complete) { return (void)state, (void)complete, MPI_SUCCESS; }

static __attribute__((noinline)) void long_call(void) {
    MPI_Request request;
    MPI_Grequest_start(query, release, cancel, NULL, &request);
    MPI_Grequest_complete(request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    calls++;
}

static __attribute__((noinline)) void with_alloca(int size) {
    volatile char *room = memset(alloca(size), 0xa5, size);
    long_call();
    assert(room[size - 1] == (char)0xa5);
}

static __attribute__((noinline)) void with_array(int size) {
    volatile char room[size];
    room[0] = 1;
    with_alloca(3 * size);
    assert(room[0] == 1);
}

static __attribute__((noinline)) void realigned(int size) {
    _Alignas(256) volatile char aligned[256];
    volatile char room[size];
    aligned[0] = room[0] = 1;
    long_call();
    assert(aligned[0] == room[0]);
}

static __attribute__((noinline)) void deep(int depth) {
    volatile int kept = depth;
    depth ? deep(depth - 1) : long_call();
    assert(kept == depth);
}

static void on_coroutine(char *stack) {
    ucontext_t here, there;
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = memset(stack, 0xa5, STACK), .ss_size = STACK};
    there.uc_link = &here;
    makecontext(&there, (void (*)(void))with_array, 1, 100);
    swapcontext(&here, &there);
}

static void handler(int signal) { with_array(signal); }

static void in_handler(int flags) {
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
    raise(SIGUSR1);
}

static void run(const char *how) {
    char within[STACK];
    with_array(1000 + strlen(how));
    realigned(1000 + strlen(how));
    deep(500);
    on_coroutine(malloc(STACK));
    on_coroutine(within);
    in_handler(0);
    sigaltstack(&(stack_t){.ss_sp = malloc(STACK), .ss_size = STACK}, NULL);
    in_handler(SA_ONSTACK);
    report("calls", calls);
}
