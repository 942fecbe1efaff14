/* A growing array of bytes. A failed allocation sets `failed`, which stays set, so a run
 * of additions needs one check. */
#ifndef PITH_IO_BUFFER_H
#define PITH_IO_BUFFER_H

#include "base/error.h"
#include "base/sizes.h"
#include "pith/io.h"

#include <string.h>

#define OUT_OF_MEMORY(error) PITH_FAIL(error, PITH_NO_MEMORY, "out of memory")

typedef struct buffer {
    void *bytes;
    size_t size, capacity;
    bool failed;
} buffer;

/* Sets the capacity to exactly this, if it is less. */
bool pith_buffer_reserve(buffer *b, size_t capacity);
/* pith_buffer_room, when there is too little. */
void *pith_buffer_grow(buffer *b, size_t more);
void pith_buffer_free(buffer *b);

/* Space for `more` bytes past `size`, which the caller then advances; or NULL. */
static inline void *pith_buffer_room(buffer *b, size_t more)
{
    return b->bytes && add_sizes(b->size, more) <= b->capacity ? (char *)b->bytes + b->size
                                                               : pith_buffer_grow(b, more);
}

static inline void pith_buffer_add(buffer *b, const void *bytes, size_t size)
{
    void *room = pith_buffer_room(b, size);
    if (room && size) {
        memcpy(room, bytes, size);
        b->size += size;
    }
}

#endif
