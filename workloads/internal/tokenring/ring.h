/* The phases of the token ring. Each is collective over the world, and returns
 * how many wrong values this rank received. */
#ifndef TOKENRING_RING_H
#define TOKENRING_RING_H

/* Each rank's memory has a block of its own data, and one for each way in which
 * the previous rank's data can arrive. All but the last are in the window. */
enum block { OWN, BY_FENCE, BY_POST, BY_LOCK, BY_GET, BLOCKS };

int tokenring_world(int laps);
/* The memory is BLOCKS blocks of so many ints, all 0. */
int tokenring_halves(int laps, int *memory, int ints);
int tokenring_rma(int *memory, int ints);

#endif
