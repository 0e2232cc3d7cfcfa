#include "alias.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ALIASES = 32 };

struct alias {
    struct comm_record *record;
    uint32_t number;
    struct alias *next;
};

static void set_name(struct comm_record *record, const char *name) { snprintf(record->name, NAME_SIZE, "%s", name); }

static struct alias *new_alias(struct aliases *aliases, uint64_t id, const struct shape *shape, const char *name) {
    struct alias *alias = malloc(sizeof *alias);
    if (!alias || !(alias->record = comm_record_add(id, shape, &alias->number))) {
        free(alias);
        return NULL;
    }
    set_name(alias->record, name);
    alias->next = aliases->all;
    return aliases->all = alias;
}

uint32_t alias_switch(struct aliases *aliases, uint64_t id, const struct shape *shape, const char *name) {
    int count = 0;
    struct alias *alias = aliases->all;
    for (; alias && strncmp(alias->record->name, name, NAME_SIZE - 1); alias = alias->next)
        count++;
    bool has_room = count < MAX_ALIASES && (id == WORLD_ID || !comm_records_are_full());
    if (alias) {
        aliases->current_is_new &= alias == aliases->current;
    } else if (aliases->current_is_new) {
        set_name((alias = aliases->current)->record, name);
    } else if (has_room || !*name) {
        alias = new_alias(aliases, count ? comm_derive_id(id, count) : id, shape, name);
        aliases->current_is_new = alias && has_room;
    }
    return alias ? (aliases->current = alias)->number : 0;
}
