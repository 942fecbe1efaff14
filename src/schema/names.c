#include "schema/names.h"

#include "base/hash.h"
#include "os/locale.h"

#ifdef PITH_HAS_JSON
#include <jansson.h>
#endif
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A build without JSON writes no file that would mind. */
static bool is_utf8(const char *text)
{
    const char *next = text;
    while (*next && (unsigned char)*next < 0x80)
        next++;
#ifdef PITH_HAS_JSON
    json_t *checked = *next ? json_string(text) : json_null();
    json_decref(checked);
    return checked != NULL;
#else
    return true;
#endif
}

/* A model's file and a report's page must be UTF-8. */
static char *escaped_copy(const char *text)
{
    char *copy = calloc(strlen(text) + 1, 4);
    for (char *out = copy; copy && *text; text++)
        out +=
            snprintf(out, 5, (unsigned char)*text < 0x80 ? "%c" : "\\x%02X", (unsigned char)*text);
    return copy;
}

/* The slot that holds `text`, or the empty one where it would go. */
static uint32_t *slot_of(const name_set *set, const char *text)
{
    size_t mask = 2 * set->capacity - 1, i = (size_t)pith_hash(text, strlen(text), 0) & mask;
    while (set->slots[i] && strcmp(set->text[set->slots[i] - 1], text) != 0)
        i = (i + 1) & mask;
    return &set->slots[i];
}

static void enter(name_set *set, size_t place)
{
    uint32_t *slot = slot_of(set, set->text[place]);
    if (!*slot)
        *slot = (uint32_t)place + 1;
}

static bool grow(name_set *set)
{
    size_t capacity = set->capacity ? 2 * set->capacity : 8;
    uint32_t *slots = capacity < INT32_MAX ? calloc(capacity, 2 * sizeof *slots) : NULL;
    char **text = slots ? realloc(set->text, capacity * sizeof *text) : NULL;
    if (!text) {
        free(slots);
        return false;
    }
    free(set->slots);
    set->text = text;
    set->slots = slots;
    set->capacity = capacity;
    for (size_t i = 0; i < set->count; i++)
        enter(set, i);
    return true;
}

const char *pith_name_add(name_set *set, const char *text)
{
    char *copy = is_utf8(text) ? strdup(text) : escaped_copy(text);
    if (!copy || (set->count == set->capacity && !grow(set))) {
        free(copy);
        set->failed = true;
        return "";
    }
    set->text[set->count] = copy;
    enter(set, set->count++);
    return copy;
}

const char *pith_name_format(name_set *set, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        set->failed = true;
        return "";
    }
    const char *added = pith_name_add(set, text);
    free(text);
    return added;
}

void pith_name_add_all(name_set *set, pith_names names)
{
    for (size_t i = 0; i < names.count; i++)
        pith_name_add(set, names.text[i]);
}

void pith_name_count_up(name_set *set, const char *prefix, size_t count)
{
    while (set->count < count && !set->failed)
        pith_name_format(set, "%s%zu", prefix, set->count);
}

ptrdiff_t pith_name_find(const name_set *set, const char *text)
{
    if (!set->count)
        return -1;
    uint32_t found = *slot_of(set, text);
    char *escaped = found || is_utf8(text) ? NULL : escaped_copy(text);
    if (escaped)
        found = *slot_of(set, escaped);
    free(escaped);
    return (ptrdiff_t)found - 1;
}

void pith_name_free(name_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        free(set->text[i]);
    free(set->text);
    free(set->slots);
    *set = (name_set){0};
}

bool pith_names_count_up(pith_names names, size_t first)
{
    for (size_t i = 0; i < names.count; i++) {
        pith_name_space number;
        snprintf(number.text, sizeof number.text, "%zu", first + i);
        if (strcmp(number.text, names.text[i]) != 0)
            return false;
    }
    return true;
}

bool pith_is_among(const char *text, size_t size, const char *words)
{
    char initial = size ? (char)(*text >= 'A' && *text <= 'Z' ? *text + 'a' - 'A' : *text) : ' ';
    for (const char *at = words; initial && (at = strchr(at, initial)); at++)
        if ((at == words || at[-1] == ' ') && strcspn(at, " ") == size &&
            strncasecmp(at, text, size) == 0)
            return true;
    return false;
}

void pith_fold_name(const char *name, char *out)
{
    for (; *name; name++)
        if (!strchr(" -_", *name))
            *out++ = (char)(*name >= 'A' && *name <= 'Z' ? *name + 'a' - 'A' : *name);
    *out = '\0';
}

bool pith_text_number(const char *text, double *value)
{
    if (text[strspn(text, "0123456789+-.eE")])
        return false; /* strtod would take hexadecimal digits and words too */
    char *end;
    pith_locale *locale = pith_enter_c_locale();
    *value = strtod(text, &end);
    pith_restore_locale(locale);
    return end != text && !*end;
}
