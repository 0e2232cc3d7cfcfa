/* A card for every form of every call, in every setting where it is legal. */
#ifndef DECK_H
#define DECK_H

/* Returns the number of cards. */
int deck_shuffle(void);
void deck_play(int step, int card);

#endif
