#include "dice.h"

#include <stdint.h>

static uint64_t step_key;
static int shared_rolls, own_rolls, own_rank;

static uint64_t mix(uint64_t key, int value) {
    key += (uint64_t)value;
    for (int round = 0; round < 3; round++)
        key = (key ^ key >> 31) * 0x9e3779b97f4a7c15 + 1;
    return key;
}

void dice_reset(int seed, int step, int rank) {
    step_key = mix(mix(0, seed), step);
    shared_rolls = own_rolls = 0;
    own_rank = rank;
}

int roll_for(int a, int b, int n) { return (mix(mix(step_key, a), b) >> 32) % n; }

int roll(int n) { return roll_for(-100, shared_rolls++, n); }

int roll_own(int n) { return roll_for(-101 - own_rank, own_rolls++, n); }
