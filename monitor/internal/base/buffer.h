/* Bytes that grow at their end. */
#ifndef GOMON_BUFFER_H
#define GOMON_BUFFER_H

#include "base.h"

/* Starts zeroed. Once memory has run out, it stays failed. */
struct buffer {
    char *data;
    size_t size, capacity;
    bool failed;
};

/* Appends zeros if data is NULL. */
void buffer_append(struct buffer *buffer, const void *data, size_t size);

#endif
