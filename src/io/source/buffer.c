#include "io/source/buffer.h"

#include <jansson.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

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

void *pith_buffer_room(buffer *b, size_t more)
{
    size_t needed = add_sizes(b->size, more);
    if ((!b->bytes || needed > b->capacity) &&
        !pith_buffer_reserve(b, max_size(needed, add_sizes(b->capacity, b->capacity / 2 + 64))))
        return NULL;
    return (char *)b->bytes + b->size;
}

void pith_buffer_add(buffer *b, const void *bytes, size_t size)
{
    void *room = pith_buffer_room(b, size);
    if (room && size) {
        memcpy(room, bytes, size);
        b->size += size;
    }
}

void pith_buffer_free(buffer *b)
{
    free(b->bytes);
    *b = (buffer){0};
}

typedef struct name_entry {
    char *text;
    size_t index;
} name_entry;

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const name_entry *)a)->text, ((const name_entry *)b)->text);
}

/* A copy that is valid UTF-8, as a model's notes and a report's page must be. */
static char *valid_copy(const char *text)
{
    json_t *checked = json_string(text);
    if (checked) {
        json_decref(checked);
        return strdup(text);
    }
    char *copy = calloc(strlen(text) + 1, 4);
    for (char *out = copy; copy && *text; text++)
        out +=
            snprintf(out, 5, (unsigned char)*text < 0x80 ? "%c" : "\\x%02X", (unsigned char)*text);
    return copy;
}

void pith_list_add(name_list *list, const char *text)
{
    name_entry *added = malloc(sizeof *added);
    char *copy = valid_copy(text);
    if (added)
        *added = (name_entry){copy, list->count};
    if (!added || !copy || !pith_buffer_room(&list->pointers, sizeof(void *)) ||
        !pith_buffer_room(&list->entries, sizeof(void *)) ||
        !tsearch(added, &list->tree, compare_entries)) {
        free(added);
        free(copy);
        list->failed = true;
        return;
    }
    pith_buffer_add(&list->pointers, &copy, sizeof(void *));
    pith_buffer_add(&list->entries, &added, sizeof(void *));
    list->count++;
}

void pith_list_format(name_list *list, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        list->failed = true;
        return;
    }
    pith_list_add(list, text);
    free(text);
}

void pith_list_count_up(name_list *list, const char *prefix, size_t first, size_t count)
{
    while (list->count < count && !list->failed)
        pith_list_format(list, "%s%zu", prefix, first + list->count);
}

static ptrdiff_t find_exactly(const name_list *list, const char *text)
{
    name_entry key = {(char *)text, 0};
    name_entry *const *found = tfind(&key, &list->tree, compare_entries);
    return found ? (ptrdiff_t)(*found)->index : -1;
}

ptrdiff_t pith_list_find(const name_list *list, const char *text)
{
    ptrdiff_t index = find_exactly(list, text);
    char *copy = index < 0 ? valid_copy(text) : NULL;
    if (copy)
        index = find_exactly(list, copy);
    free(copy);
    return index;
}

void pith_list_free(name_list *list)
{
    name_entry **entries = list->entries.bytes;
    for (size_t i = 0; i < list->count; i++) {
        tdelete(entries[i], &list->tree, compare_entries);
        free(entries[i]->text);
        free(entries[i]);
    }
    pith_buffer_free(&list->pointers);
    pith_buffer_free(&list->entries);
    *list = (name_list){0};
}
