#include "lock.h"

THREAD_LOCAL volatile int locks_held;
static THREAD_LOCAL int cancel_state;

void lock_take(pthread_mutex_t *mutex) {
    if (locks_held++ == 0)
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(mutex);
}

void lock_release(pthread_mutex_t *mutex) {
    int state = cancel_state;
    pthread_mutex_unlock(mutex);
    if (--locks_held == 0)
        pthread_setcancelstate(state, &state);
}
