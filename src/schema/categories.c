/* From a column's words to the numbers of its categories. */
#include "schema/owned.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A category needs one row in so many, and two at the least. */
enum { ROWS_FOR_EACH = 5000 };

/* Among numbers "none" and "unknown" are missing cells too, but among words they are answers. */
static bool is_missing(const pith_schema *schema, const char *word)
{
    bool missing =
        !*word || pith_is_among(word, strlen(word), "nan na n/a n.a. #n/a <na> null \\n ?");
    for (size_t i = 0; i < schema->missing_values.count; i++)
        missing |= strcasecmp(word, schema->missing_values.text[i]) == 0;
    return missing;
}

/* What a category's spellings share: no capitals, and no ".0" after a whole number. Free it. */
static char *key_of(const char *word)
{
    char *key = strdup(word);
    if (!key)
        return NULL;
    for (char *next = key; *next; next++)
        *next = (char)(*next >= 'A' && *next <= 'Z' ? *next + 'a' - 'A' : *next);
    char *end = key + strspn(key, "-0123456789");
    if (end > key && *end == '.' && !end[1 + strspn(end + 1, "0")])
        *end = '\0';
    return key;
}

/* The place of the word's key, or -1. With `adds`, a new key is added. */
static ptrdiff_t find_key(name_set *keys, const char *word, bool adds)
{
    char *key = key_of(word);
    keys->failed |= !key;
    ptrdiff_t place = key ? pith_name_find(keys, key) : -1;
    if (key && place < 0 && adds) {
        pith_name_add(keys, key);
        place = keys->failed ? -1 : (ptrdiff_t)keys->count - 1;
    }
    free(key);
    return place;
}

typedef struct tally {
    const char *word; /* the commonest spelling */
    size_t rows, word_rows;
} tally;

static int commoner_first(const void *a, const void *b)
{
    const tally *left = a, *right = b;
    if (left->rows != right->rows)
        return left->rows < right->rows ? 1 : -1;
    return strcasecmp(left->word, right->word);
}

static void choose_categories(const pith_schema *schema, pith_names words, const size_t *counts,
                              name_set *chosen)
{
    name_set keys = {0};
    tally *tallies = calloc(words.count + 1, sizeof *tallies);
    size_t rows = 0;
    for (size_t i = 0; tallies && i < words.count; i++) {
        const ptrdiff_t place =
            is_missing(schema, words.text[i]) ? -1 : find_key(&keys, words.text[i], true);
        if (place < 0)
            continue;
        tally *t = &tallies[place];
        t->word = !t->word || counts[i] > t->word_rows ? words.text[i] : t->word;
        t->word_rows = max_size(t->word_rows, counts[i]);
        t->rows += counts[i];
        rows += counts[i];
    }
    chosen->failed |= !tallies || keys.failed;
    const size_t count = chosen->failed ? 0 : keys.count;
    if (count)
        qsort(tallies, count, sizeof *tallies, commoner_first);
    const size_t least = count && tallies->rows > 1 ? max_size(rows / ROWS_FOR_EACH, 2) : 1;
    for (size_t i = 0;
         i < min_size(count, PITH_MAX_CATEGORIES) && (i == 0 || tallies[i].rows >= least); i++)
        pith_name_add(chosen, tallies[i].word);
    pith_name_free(&keys);
    free(tallies);
}

pith_status pith_schema_number_categories(pith_schema *schema, size_t feature, pith_names words,
                                          const size_t *counts, double *numbers, pith_error *error)
{
    owned_schema *s = (owned_schema *)schema;
    if (feature >= schema->width || !schema->types ||
        schema->types[feature] != PITH_COLUMN_CATEGORY)
        return PITH_FAIL(error, PITH_INVALID, "feature %zu is not a category", feature);
    name_set *names = &s->categories[feature], keys = {0};
    if (!names->count) {
        if (counts)
            choose_categories(schema, words, counts, names);
        PITH_TRY(pith_schema_publish(s, error));
        if (!names->count)
            return PITH_FAIL(error, PITH_BAD_DATA,
                             "column '%.100s' is to hold categories, but is empty",
                             pith_feature_name(schema, feature, &(pith_name_space){{0}}));
    }
    for (size_t i = 0; i < words.count; i++) {
        ptrdiff_t place = pith_name_find(names, words.text[i]);
        const bool missing = is_missing(schema, words.text[i]);
        if (place < 0 && !missing) {
            for (size_t k = keys.count ? names->count : 0; k < names->count; k++)
                find_key(&keys, names->text[k], true);
            place = find_key(&keys, words.text[i], false);
        }
        numbers[i] = missing ? NAN : place < 0 ? (double)names->count : (double)place;
    }
    const bool failed = keys.failed;
    pith_name_free(&keys);
    return failed ? SCHEMA_NO_MEMORY(error) : PITH_OK;
}
