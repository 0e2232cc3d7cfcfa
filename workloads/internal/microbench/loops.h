/* The timed loops. Each lines the ranks up with one barrier, unless it says
 * otherwise, and returns the seconds that its iterations took on this rank. */
#ifndef MICROBENCH_LOOPS_H
#define MICROBENCH_LOOPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What one rank does in a loop. In loopback it both sends and receives. */
struct loop {
    uintptr_t comm;
    int peer;
    bool sends, receives;
    char *out, *in;
    size_t stride; /* between the buffers of messages in flight; 0 shares one */
    int bytes, iterations, depth;
    bool blocking; /* wait in MPI instead of polling */
};

/* Times each of a number of rounds apart. */
void microbench_pingpong(struct loop loop, int rounds, double *seconds);
double microbench_acknowledged(struct loop loop);
double microbench_flood(struct loop loop);
/* Has a barrier in each iteration, and times only the calls that send. */
double microbench_queue(struct loop loop);
double microbench_barrier(struct loop loop);
double microbench_exchange(struct loop loop);
double microbench_requests(struct loop loop);
/* Has no barrier, and returns the time of the fastest of a number of trials. */
double microbench_selfsend(struct loop loop, int trials);

#endif
