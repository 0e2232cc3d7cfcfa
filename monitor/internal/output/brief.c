#include "brief.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "spawn.h"
#include "system.h"
#include "thread.h"

/* It is on the heap, since a signal handler may jump out of the request. */
struct brief_keeper {
    pthread_t thread;
    int listener, connection, error;
};

/* This takes a thread, because the one that clones is suspended until the keeper has ended. */
static void *run(void *argument) {
    struct brief_keeper *keeper = argument;
    if (!spawn_keeper_and_wait(keeper->listener, keeper->connection))
        keeper->error = errno;
    close(keeper->listener); /* which ends a request that nobody took */
    return NULL;
}

struct brief_keeper *brief_keeper_start(int listener, int connection) {
    struct brief_keeper *keeper = malloc(sizeof *keeper);
    if (keeper) {
        *keeper = (struct brief_keeper){.listener = listener, .connection = connection};
        if (thread_start(&keeper->thread, run, keeper))
            return keeper;
    }
    int error = keeper ? ENOTHREADS : ENOMEM;
    free(keeper);
    close(listener);
    errno = error;
    return NULL;
}

bool brief_keeper_end(struct brief_keeper *ended) {
    FREED_AT_END struct brief_keeper *keeper = ended;
    shutdown(keeper->connection, SHUT_RDWR);
    pthread_join(keeper->thread, NULL);
    errno = keeper->error;
    return !keeper->error;
}
