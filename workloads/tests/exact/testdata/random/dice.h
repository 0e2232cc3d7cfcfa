/* Random numbers that the ranks agree on without a message. */
#ifndef DICE_H
#define DICE_H

void dice_reset(int seed, int step, int rank);

/* Each returns a number below n. */
int roll(int n);                   /* the same on all ranks that have rolled equally often in this step */
int roll_for(int a, int b, int n); /* the same for the same a and b throughout a step */
int roll_own(int n);               /* this rank's own */

#endif
