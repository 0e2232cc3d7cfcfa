/* A random, legal MPI program that keeps a ledger of its own traffic.
 *
 *     random SEED [PATTERN...]
 *
 * It plays a shuffled deck of all calls, but those that match a pattern, and
 * between cards replaces its datatypes, communicators and windows. */
#include <assert.h>
#include <stdlib.h>

#include "random/deck.h"
#include "random/dice.h"
#include "random/operation.h"
#include "random/windows.h"
#include "share_cores.h"

enum { OPENING_CHANGES = 40, BSEND_ROOM = 16 << 20 };

static int seed, step;

static void next_step(void) { dice_reset(seed, ++step, world_rank); }

static void change_something(void) {
    static const struct {
        const char *name;
        void (*make)(void);
    } changes[] = {
        {"new datatype", types_change},     {"new datatype", types_change}, {"new communicator", comms_change},
        {"new communicator", comms_change}, {"new communicator", comms_change}, {"new window", windows_change},
        {"restart", operations_restart},
    };
    next_step();
    int choice = roll(LENGTH(changes));
    ledger_announce(step, changes[choice].name);
    if (must_do_without("live persistent collectives"))
        operations_discard_kind("coll");
    if (must_do_without("live persistent sends"))
        operations_discard_kind("p2p");
    changes[choice].make();
}

int main(int argc, char **argv) {
    MPI_Init(NULL, NULL);
    share_cores(true);
    MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world_size);
    assert(argc >= 2 && world_size <= MAX_RANKS);
    seed = atoi(argv[1]);
    ledger_open(argv + 2);
    if (HAS_MPI4)
        ledger_feature("has MPI 4");
    if (HAS_LARGE)
        ledger_feature("has large counts");
    MPI_Buffer_attach(malloc(BSEND_ROOM), BSEND_ROOM);

    next_step();
    int cards = deck_shuffle();
    types_begin();
    comms_begin();
    windows_begin();
    for (int i = 0; i < OPENING_CHANGES; i++)
        change_something();
    for (int card = 0; card < cards; card++) {
        next_step();
        deck_play(step, card);
        if (card % 2)
            change_something();
    }

    ledger_announce(step, "the end");
    for (int slot = 0; slot < KEPT_SLOTS; slot++)
        operations_discard(slot);
    windows_end();
    comms_end();
    types_end();
    ledger_close();
    share_cores(false);
    return MPI_Finalize();
}
