#include "io/source/buffer.h"

#include <stdlib.h>

bool pith_buffer_reserve(buffer *b, size_t capacity)
{
    if (b->bytes && capacity <= b->capacity)
        return true;
    void *bytes = capacity < PTRDIFF_MAX ? realloc(b->bytes, max_size(capacity, 1)) : NULL;
    if (!bytes) {
        b->failed = true;
        return false;
    }
    b->bytes = bytes;
    b->capacity = capacity;
    return true;
}

void *pith_buffer_grow(buffer *b, size_t more)
{
    size_t usual = add_sizes(b->capacity, b->capacity / 2 + 64);
    bool grown = pith_buffer_reserve(b, max_size(add_sizes(b->size, more), usual));
    return grown ? (char *)b->bytes + b->size : NULL;
}

void pith_buffer_free(buffer *b)
{
    free(b->bytes);
    *b = (buffer){0};
}
