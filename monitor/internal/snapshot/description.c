#include "description.h"

#include <string.h>

#include "arena.h"

struct buffer description;

bool description_add(enum record_type type, const char *const *strings, size_t count) {
    size_t size = sizeof(struct text_record);
    for (size_t i = 0; i < count; i++)
        size += strlen(strings[i]) + 1;
    struct text_record *record = description.failed ? NULL : arena_append(type, size);
    char *end = record ? record->strings : NULL;
    for (size_t i = 0; end && i < count; i++)
        end = stpcpy(end, strings[i]) + 1;
    if (record)
        buffer_append(&description, record, record->record.size);
    return record && !description.failed;
}
