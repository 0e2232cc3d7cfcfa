#include "passthrough.h"

#include "exports.h"
#include "slots.h"
#include "symbols.h"

enum passthrough passthrough;

/* Objects loaded at start-up are searched in load order, so the next definition is found without reading a scope. */
static void restore_slot(const struct slot *slot) {
    if (!symbol_entry(object_shim(), slot->name) || *slot->address != wrapper_named(slot->name))
        return;
    void *target = symbol_after(object_shim(), slot->name);
    if (target || slot->is_weak)
        slot_bind(slot, target);
}

void passthrough_begin(enum passthrough reason) {
    passthrough = reason;
    exports_hide();
    EACH_OBJECT(holder)
        for (struct slot_cursor cursor = {.holder = holder}; slot_next(&cursor);)
            restore_slot(&cursor.slot);
}
