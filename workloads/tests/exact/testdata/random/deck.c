#include "deck.h"

#include <assert.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "collectives.h"
#include "dice.h"
#include "windows.h"

static const struct setting {
    const char *name;
    enum variant variant;
    enum shape shape;
    enum flavor flavor;
} settings[] = {
    {"intra", ON_INTRA, .shape = INTRA},
    {"inter", ON_INTER, .shape = INTER},
    {"in-place", IN_PLACE, .shape = INTRA},
    {"cart", ON_TOPOLOGIES, .shape = CART},
    {"graph", ON_TOPOLOGIES, .shape = GRAPH},
    {"dist-graph", ON_TOPOLOGIES, .shape = DIST_GRAPH},
    {"created", ON_WINDOWS, .flavor = CREATED},
    {"allocated", ON_WINDOWS, .flavor = ALLOCATED},
    {"shared", ON_WINDOWS, .flavor = SHARED},
    {"dynamic", ON_WINDOWS, .flavor = DYNAMIC},
};

static const struct suit {
    const struct call *calls;
    const char *kind, *init_prefix;
    char nonblocking_letter;
} suits[] = {
    {sends, "p2p", "MPI_", 'I'},
    {one_sided_calls, "rma", "", 'R'},
    {collectives, "coll", INIT_PREFIX, 'I'},
    {neighbor_collectives, "coll", INIT_PREFIX, 'I'},
};

static struct card {
    const struct suit *suit;
    const struct call *call;
    const struct setting *setting;
    enum mode mode;
    bool large;
} cards[1000];
static int card_count;

static void name_function(const struct card *card, struct entry *entry) {
    const char *name = card->call->name, *suffix = card->large ? "_c" : "";
    char *out = entry->function;
    size_t room = sizeof entry->function;
    if (card->mode == BLOCKING)
        snprintf(out, room, "MPI_%s%s", name, suffix);
    else if (card->mode == NONBLOCKING)
        snprintf(out, room, "MPI_%c%c%s%s", card->suit->nonblocking_letter, tolower(*name), name + 1, suffix);
    else
        snprintf(out, room, "%s%s_init%s", card->suit->init_prefix, name, suffix);
}

/* Each new card goes to a random place. */
static void insert(struct card card) {
    assert(card_count < LENGTH(cards));
    int place = roll(card_count + 1);
    cards[card_count++] = cards[place];
    cards[place] = card;
}

static void insert_forms(struct card card) {
    for (card.mode = BLOCKING; card.mode <= PERSISTENT; card.mode++)
        for (int large = 0; large <= (HAS_LARGE && card.call->forms & HAS_LARGE_COUNT); large++) {
            card.large = large;
            if (card.call->forms & 1 << card.mode)
                insert(card);
        }
}

int deck_shuffle(void) {
    for (const struct suit *suit = suits; suit < suits + LENGTH(suits); suit++)
        for (const struct call *call = suit->calls; call->name; call++)
            for (const struct setting *setting = settings; setting < settings + LENGTH(settings); setting++)
                if (call->variants & setting->variant)
                    insert_forms((struct card){.suit = suit, .call = call, .setting = setting});
    return card_count;
}

void deck_play(int step, int index) {
    const struct card *card = &cards[index];
    const struct setting *setting = card->setting;
    struct window *window = setting->variant == ON_WINDOWS ? &windows[setting->flavor] : NULL;
    struct entry entry = {.variant = setting->name, .kind = card->suit->kind};
    name_function(card, &entry);

    char title[80];
    snprintf(title, sizeof title, "%s %s", entry.function, entry.variant);
    ledger_announce(step, title);
    entry.comm = window ? window->comm : must_do_without("only some ranks") ? *world_comm() : *any_comm(setting->shape);
    int slot = roll(KEPT_SLOTS);
    if (card->mode == PERSISTENT)
        operations_discard(slot);
    if (window) /* a window may not be locked and fenced at once */
        synchronize(world_comm());
    if (entry.comm.handle == MPI_COMM_NULL || is_left_out(title))
        return;

    struct operation *op = malloc(sizeof *op);
    *op = (struct operation){.entry = entry,
                             .mode = card->mode,
                             .large = card->large,
                             .in_place = setting->variant == IN_PLACE,
                             .window = window,
                             .request = MPI_REQUEST_NULL,
                             .receive = MPI_REQUEST_NULL};
    card->call->make(op);
    operation_finish(op, slot);
}
