/* Growing arrays of bytes and of names. A failed allocation sets `failed`, which stays set, so a
 * run of additions needs one check. */
#ifndef PITH_IO_BUFFER_H
#define PITH_IO_BUFFER_H

#include "base/error.h"
#include "base/sizes.h"
#include "pith/io.h"

#define OUT_OF_MEMORY(error) PITH_FAIL(error, PITH_NO_MEMORY, "out of memory")

typedef struct buffer {
    void *bytes;
    size_t size, capacity;
    bool failed;
} buffer;

/* Sets the capacity to exactly this, if it is less. */
bool pith_buffer_reserve(buffer *b, size_t capacity);
/* Space for `more` bytes past `size`, which the caller then advances; or NULL. */
void *pith_buffer_room(buffer *b, size_t more);
void pith_buffer_add(buffer *b, const void *bytes, size_t size);
void pith_buffer_free(buffer *b);

/* Copies of strings, in order, with an index for finding them. */
typedef struct name_list {
    buffer pointers;
    buffer entries;
    void *tree;
    size_t count;
    bool failed;
} name_list;

/* Adds `text`, with \xNN for its high bytes if it is not UTF-8. */
void pith_list_add(name_list *list, const char *text);
__attribute__((format(printf, 2, 3))) void pith_list_format(name_list *list, const char *format,
                                                            ...);
/* Adds the numbers from first + list->count on, each after `prefix`, until there are `count`. */
void pith_list_count_up(name_list *list, const char *prefix, size_t first, size_t count);
/* The first place of what pith_list_add makes of `text`, or -1. */
ptrdiff_t pith_list_find(const name_list *list, const char *text);
void pith_list_free(name_list *list);

static inline pith_names list_view(const name_list *list)
{
    return (pith_names){list->count, list->pointers.bytes};
}

static inline const char *list_at(const name_list *list, size_t index)
{
    return list_view(list).text[index];
}

#endif
