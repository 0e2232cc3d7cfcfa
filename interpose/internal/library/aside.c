#include "aside.h"

#include "exports.h"
#include "slots.h"
#include "symbols.h"

enum aside aside;

/* The objects that come with the program are searched in the order of their loading, so this needs no scope. */
static void give_back(const struct slot *slot) {
    if (!symbol_entry(object_shim(), slot->name) || *slot->address != wrapper_named(slot->name))
        return;
    void *target = symbol_after(object_shim(), slot->name);
    if (target || slot->is_weak)
        slot_bind(slot, target);
}

void aside_step(enum aside reason) {
    aside = reason;
    exports_withdraw();
    EACH_OBJECT(holder)
        for (struct slot_cursor cursor = {.holder = holder}; slot_next(&cursor);)
            give_back(&cursor.slot);
}
