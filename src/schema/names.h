/* A growing list of names that finds one in constant time. It is not exported, so pith_io holds a
 * copy. */
#ifndef PITH_SCHEMA_NAMES_H
#define PITH_SCHEMA_NAMES_H

#include "pith/schema.h"

/* Start it from zeros. A failed allocation sets `failed`, so a run of additions needs one check. */
typedef struct name_set {
    char **text;     /* [capacity] */
    uint32_t *slots; /* [2 * capacity], a hash table of places + 1 */
    size_t count, capacity;
    bool failed;
} name_set;

/* Adds a copy of `text`, with \xNN for its high bytes if it is not UTF-8. Returns the copy, or ""
 * on failure. */
const char *pith_name_add(name_set *set, const char *text);
__attribute__((format(printf, 2, 3))) const char *pith_name_format(name_set *set,
                                                                   const char *format, ...);
void pith_name_add_all(name_set *set, pith_names names);
/* Adds the names of the next places, each as its number after `prefix`, until there are `count`. */
void pith_name_count_up(name_set *set, const char *prefix, size_t count);
/* The first place of what pith_name_add makes of `text`, or -1. */
ptrdiff_t pith_name_find(const name_set *set, const char *text);
void pith_name_free(name_set *set);

static inline pith_names names_of(const name_set *set)
{
    return (pith_names){set->count, (const char *const *)set->text};
}

static inline bool has_unit(const pith_unit *unit) { return *unit->before || *unit->after; }

/* Whether the names are the numbers from `first` up. */
bool pith_names_count_up(pith_names names, size_t first);

/* Whether the text is one of the space-separated, lower-case `words`, in any case. */
bool pith_is_among(const char *text, size_t size, const char *words);

/* Writes `name` in lower case and without spaces, hyphens and underscores; `out` may be `name`. */
void pith_fold_name(const char *name, char *out);

/* Whether all of the text is a number with a decimal point. */
bool pith_text_number(const char *text, double *value);

#endif
