#include "translate.h"

#include <stdlib.h>

/* Open MPI checks N guesses in time N squared. */
enum { MAX_GUESSES = 64 };

static bool translate_range(handle group, int first, int count, handle to, int *result) {
    int *ranks = malloc(count * sizeof *ranks);
    for (int i = 0; ranks && i < count; i++)
        ranks[i] = first + i;
    bool done = ranks && mpi.Group_translate_ranks(group, count, ranks, to, result) == 0;
    free(ranks);
    return done;
}

/* Guesses that up to count members from first on keep the stride of the two
 * before them. Fills in, and returns, as many as the library confirms. */
static int extend(handle group, int first, int count, handle world, int *world_ranks) {
    int *guesses = world_ranks + first, world_size = 0, made = 0, places[MAX_GUESSES];
    if (first < 2 || guesses[-2] < 0 || guesses[-1] < 0 || mpi.Group_size(world, &world_size))
        return 0;
    int64_t stride = guesses[-1] - guesses[-2];
    for (int64_t rank = guesses[-1] + stride; made < count && rank >= 0 && rank < world_size; rank += stride)
        guesses[made++] = rank;
    handle guessed = 0;
    if (!made || mpi.Group_incl(world, made, guesses, &guessed))
        return 0;
    int right = 0;
    if (translate_range(group, first, made, guessed, places))
        while (right < made && places[right] == right)
            right++;
    mpi.Group_free(&guessed);
    return right;
}

static int least(int a, int b) { return a < b ? a : b; }

/* Open MPI searches the whole world for each member, which for one large communicator of a large job takes seconds.
 * Most groups have a constant stride, and guessed members can be checked against a small group. */
bool translate_members(handle group, int size, handle world, int *world_ranks) {
    if (mpi.family != &abi_open_mpi)
        return translate_range(group, 0, size, world, world_ranks);
    for (int done = 0, streak = 0; done < size;) {
        int right = extend(group, done, least(least(streak + 1, MAX_GUESSES), size - done), world, world_ranks);
        if (!right && !translate_range(group, done, 1, world, world_ranks + done))
            return false;
        streak = right ? streak + right : 0;
        done += right ? right : 1;
    }
    return true;
}
