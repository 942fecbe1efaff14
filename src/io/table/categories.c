/* Columns of categories are read as carried text. This turns that text into the rows' numbers. */
#include "io/table/table.h"

#include <stdlib.h>

/* Each array is [rows]. */
typedef struct numbering {
    size_t *places; /* of each row's word */
    size_t *counts;
    double *numbers;
} numbering;

static pith_status number_column(dataset *set, size_t carried, size_t feature, numbering n,
                                 pith_error *error)
{
    const size_t *starts = set->text_starts.bytes;
    name_set words = {0};
    for (size_t row = 0; row < set->rows && !words.failed; row++) {
        const char *word =
            unguarded((const char *)set->text.bytes + starts[row * set->carried.count + carried]);
        const ptrdiff_t found = pith_name_find(&words, word);
        n.places[row] = found < 0 ? words.count : (size_t)found;
        n.counts[n.places[row]] = found < 0 ? 1 : n.counts[found] + 1;
        if (found < 0)
            pith_name_add(&words, word);
    }
    const pith_status status =
        words.failed ? OUT_OF_MEMORY(error)
                     : pith_schema_number_categories(set->schema, feature, names_of(&words),
                                                     n.counts, n.numbers, error);
    for (size_t row = 0; status == PITH_OK && row < set->rows; row++)
        store_value(set->storage.bytes, set->type, row * set->width + feature,
                    n.numbers[n.places[row]]);
    pith_name_free(&words);
    return status;
}

pith_status pith_number_categories(dataset *set, pith_error *error)
{
    const pith_schema *schema = set->schema;
    if (!schema->categories || !set->rows)
        return PITH_OK;
    const numbering n = {calloc(set->rows, sizeof *n.places), calloc(set->rows, sizeof *n.counts),
                         calloc(set->rows, sizeof *n.numbers)};
    pith_status status =
        n.places && n.counts && n.numbers && !set->text.failed && !set->text_starts.failed
            ? PITH_OK
            : OUT_OF_MEMORY(error);
    for (size_t i = 0, carried = 0; status == PITH_OK && i < schema->column_count; i++) {
        const pith_column *c = &schema->columns[i];
        if (c->type == PITH_COLUMN_CATEGORY)
            status = number_column(set, carried, c->feature, n, error);
        carried += is_carried(c);
    }
    free(n.places);
    free(n.counts);
    free(n.numbers);
    return status;
}
