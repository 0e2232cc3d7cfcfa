#include "buffer.h"

#include <stdlib.h>
#include <string.h>

void buffer_append(struct buffer *buffer, const void *data, size_t size) {
    if (!buffer->failed && size > buffer->capacity - buffer->size) {
        buffer->capacity = buffer->size + buffer->size / 2 + size + 4096;
        char *grown = realloc(buffer->data, buffer->capacity);
        if (!(buffer->failed = !grown))
            buffer->data = grown;
    }
    if (buffer->failed || !size)
        return;
    if (data)
        memcpy(buffer->data + buffer->size, data, size);
    else
        memset(buffer->data + buffer->size, 0, size);
    buffer->size += size;
}
