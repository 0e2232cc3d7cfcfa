/* The phases of the token ring. Each is collective over the world, and returns
 * how many wrong values this rank received, or -1 if it is out of memory. */
#ifndef TOKENRING_RING_H
#define TOKENRING_RING_H

int tokenring_world(int laps);
int tokenring_halves(int laps, int ints);
int tokenring_rma(int ints);

#endif
