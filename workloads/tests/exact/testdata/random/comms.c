#include "comms.h"

#include "collectives.h"
#include "dice.h"
#include "ledger.h"

enum { WORLD, SELF, FIRST_MADE, SLOTS = 10 };

static const enum shape shapes[SLOTS] = {INTRA, INTRA, INTRA, INTRA, INTRA, CART, GRAPH, DIST_GRAPH, INTER, INTER};
static struct comm comms[SLOTS];

int world_rank, world_size;

const struct comm *world_comm(void) { return &comms[WORLD]; }

const struct comm *any_comm(enum shape shape) {
    for (;;) {
        int slot = roll(SLOTS);
        if (shapes[slot] == shape || (shape == INTRA && shapes[slot] != INTER))
            return &comms[slot];
    }
}

static void release(struct comm *comm) {
    if (comm->handle != MPI_COMM_NULL)
        MPI_Comm_free(&comm->handle);
}

/* The world is a likely parent, or the communicators would dwindle. */
static struct comm make(enum shape shape) {
    const struct comm *intra = roll(3) ? &comms[WORLD] : any_comm(INTRA), *inter = any_comm(INTER);
    int way = roll(6);
    if (shape == INTRA)
        return comm_describe(way < 2 ? comm_duplicate(intra) : way < 5 ? comm_subset(intra) : comm_merge(inter));
    if (shape == INTER && way == 5 && !must_do_without("parts of intercommunicators"))
        return comm_describe(comm_subset(inter));
    if (shape == INTER)
        return comm_describe(way < 3 ? comm_bridge(intra) : comm_duplicate(inter));
    if (way > 0)
        return comm_with_topology(must_do_without("one topology made from another") ? &comms[WORLD] : intra, shape);
    struct comm copy = *any_comm(shape);
    copy.handle = comm_duplicate(&copy);
    return copy;
}

/* The barrier has every member list the communicator in its profile. */
static void replace(int slot) {
    static const char *const names[] = {"", "", "", "halo", "solver", "row 1"};
    const char *name = names[roll(LENGTH(names))];
    if (roll(2))
        release(&comms[slot]);
    struct comm made = make(shapes[slot]);
    release(&comms[slot]);
    made.name = name;
    comms[slot] = made;
    if (made.handle == MPI_COMM_NULL)
        return;
    if (*name)
        FEATURE(MPI_Comm_set_name, made.handle, name);
    synchronize(&made);
}

void comms_begin(void) {
    comms[WORLD] = comm_describe(MPI_COMM_WORLD);
    comms[WORLD].name = "MPI_COMM_WORLD";
    comms[SELF] = comm_describe(MPI_COMM_SELF);
    comms[SELF].name = "MPI_COMM_SELF";
    for (int slot = FIRST_MADE; slot < SLOTS; slot++)
        comms[slot].handle = MPI_COMM_NULL;
}

/* Some of Open MPI's constructors wait without moving earlier messages along. */
void comms_change(void) {
    synchronize(world_comm());
    replace(FIRST_MADE + roll(SLOTS - FIRST_MADE));
}

void comms_end(void) {
    for (int slot = FIRST_MADE; slot < SLOTS; slot++)
        release(&comms[slot]);
}
