/* Counts in cells of the kind that the argument gives, and prints what each snapshot has of them. */
#include <stdio.h>
#include <stdlib.h>

#include "arena.h"
#include "query.h"
#include "self.h"
#include "snapshot.h"

static void print_snapshot(const char *label, int slot) {
    struct header *header = snapshot_take(&(struct phase){.prefix = "", .name = ""}, slot);
    printf("%s:", label);
    for (char *at = (char *)(header + 1), *end; at < (char *)header + header->used; at = end) {
        const struct record *record = (void *)at;
        end = at + record->size;
        for (struct cell *cell = (void *)(at + sizeof(struct cells_record)); record->type == RECORD_CELLS && (char *)cell < end; cell++)
            if (cell->volume[MSGS])
                printf(" kind %d peer %d has %d and %d;", cell->key.kind, cell->key.peer, (int)cell->volume[MSGS], (int)cell->volume[BYTES]);
    }
    puts("");
    free(header);
}

int main(int argc, char **argv) {
    self.size = 2;
    arena_create(&(struct header){0});
    struct comm *world = comm_open_world(0, self.size);
    union cell_key key = cell_key(WORLD_NUMBER, 1, 0, atoi(argv[argc - 1]), 0);
    tally(key, 10);
    tally(key, 20);
    print_snapshot("first phase", RANK_SLOT);
    print_snapshot("idle phase", RANK_SLOT);
    tally_overflow(key, 5);
    print_snapshot("phase past the limits", RANK_SLOT);
    print_snapshot("run", WHOLE_RUN);

    volume sent[2];
    query_peers(world, KIND(CELL_P2P), sent);
    printf("sends: %d\n", (int)sent[1][MSGS]);
}
