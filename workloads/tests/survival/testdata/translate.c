/* Runs the shim's translation of ranks on a library that, like Open MPI, searches for
 * each member. Prints the comparisons for each member of some communicators of a large
 * job, and aborts on a wrong answer for those or for random ones. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "translate.h"

enum { UNDEFINED = -32766, LARGE = 1 << 17 };

struct library mpi;
const struct abi abi_open_mpi;

struct group {
    int size, members[];
};

static long comparisons, groups_alive;

static struct group *group_new(int size) {
    struct group *group = malloc(sizeof *group + size * sizeof(int));
    group->size = size;
    return groups_alive++, group;
}

static int group_size(handle group, int *size) { return *size = ((struct group *)group)->size, 0; }
static int group_free(handle *group) { return free((void *)*group), groups_alive--, 0; }

static int group_incl(handle from, int count, const int *ranks, handle *made) {
    struct group *whole = (struct group *)from, *part = group_new(count);
    for (int i = 0; i < count; i++) {
        assert(ranks[i] >= 0 && ranks[i] < whole->size && (i == 0 || ranks[i] != ranks[i - 1]));
        part->members[i] = whole->members[ranks[i]];
    }
    return *made = (handle)part, 0;
}

static int group_translate(handle from, int count, const int *ranks, handle to, int *result) {
    const struct group *source = (struct group *)from, *target = (struct group *)to;
    for (int i = 0; i < count; i++) {
        assert(ranks[i] < source->size);
        result[i] = UNDEFINED;
        for (int j = 0; j < target->size && result[i] == UNDEFINED; j++, comparisons++)
            if (target->members[j] == source->members[ranks[i]])
                result[i] = j;
    }
    return 0;
}

static struct group *progression(int first, int count, int step) {
    struct group *group = group_new(count);
    for (int i = 0; i < count; i++)
        group->members[i] = first + i * step;
    return group;
}

/* Frees the group. Members past the world's size are of another world. */
static long comparisons_each(struct group *group, int world_size) {
    int size = group->size, *got = malloc(size * sizeof *got);
    handle world = (handle)progression(0, world_size, 1);
    comparisons = 0;
    assert(translate_members((handle)group, size, world, got));
    for (int i = 0; i < size; i++)
        assert(got[i] == (group->members[i] < world_size ? group->members[i] : UNDEFINED));
    free(got);
    group_free(&world);
    group_free(&(handle){(handle)group});
    assert(groups_alive == 0);
    return comparisons / size;
}

/* Stretches of several strides, some of which run out of the world. */
static struct group *random_group(int limit) {
    struct group *group = group_new(limit);
    char *taken = calloc(limit, 1);
    group->size = 0;
    for (int stretches = 1 + rand() % 8; stretches > 0; stretches--) {
        int step = (1 + rand() % 3) * (rand() % 2 ? 1 : -1), left = 1 + rand() % (rand() % 2 ? 3 : limit);
        for (int rank = rand() % limit; left-- && rank >= 0 && rank < limit; rank += step)
            if (!taken[rank]++)
                group->members[group->size++] = rank;
    }
    free(taken);
    return group;
}

int main(void) {
    mpi = (struct library){.family = &abi_open_mpi, .Group_size = group_size, .Group_free = group_free,
                           .Group_incl = group_incl, .Group_translate_ranks = group_translate};
    srand(1);
    for (int trial = 0; trial < 2000; trial++) {
        int world_size = 1 + rand() % 400;
        comparisons_each(random_group(world_size + rand() % 20), world_size);
    }
    printf("%ld\n", comparisons_each(progression(0, LARGE, 1), LARGE));
    printf("%ld\n", comparisons_each(progression(LARGE - 1, LARGE, -1), LARGE));
    printf("%ld\n", comparisons_each(progression(1, LARGE / 2, 2), LARGE));
    return 0;
}
