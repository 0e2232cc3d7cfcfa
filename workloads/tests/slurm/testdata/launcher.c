/* Stands for a launcher that takes two seconds to clean up, and says how often it got SIGTERM. */
#include <signal.h>
#include <stdio.h>

int main(void) {
    sigset_t term;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    sigprocmask(SIG_BLOCK, &term, NULL);
    dprintf(1, "ready\n");
    int signals = 0;
    while (signals == 0)
        signals = sigwaitinfo(&term, NULL) > 0;
    while (sigtimedwait(&term, NULL, &(struct timespec){2, 0}) > 0)
        signals++;
    printf("signals: %d\n", signals);
}
