/* What driver.c hands to each function of a module. The handles are those of the module that started MPI,
 * so a serial module can make the very call that a parallel one has just made. */
struct problem {
    long world, integer, sum;
    int one, total;
};

int start(struct problem *), add(struct problem *), add_last(struct problem *), stop(struct problem *);
