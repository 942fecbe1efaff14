/* What a model knows of each column's values: its type, and the units that stand for it. A unit
 * that is 1 for one category or one exact value is called a slot. */
#ifndef PITH_SCHEMA_CODEBOOK_H
#define PITH_SCHEMA_CODEBOOK_H

#include "schema/scales.h"

#include <math.h>

enum { PITH_MOST_LEVELS = 120 }; /* of one column */

typedef struct pith_coding {
    pith_column_type type;
    bool has_words; /* its cells are the numbers of categories */
    bool discrete;  /* it has no values but its slots' */
    /* Its slots among the categories', where the last is for all rare ones; or among the levels. */
    uint32_t first, count;
    uint32_t number; /* its place among the columns of numbers */

    /* Of the values that are not levels, without outliers; low > high if there are none. */
    double low, high;
    int decimals;
    /* The imputer sees (t - centre) / spread, where t is the value or, unless `knee` is 0,
     * asinh((value - origin) / knee), which is a logarithm far from the origin. */
    double origin, knee, centre, spread;
} pith_coding;

typedef struct pith_codebook {
    pith_coding *columns; /* [features]; NULL in a model with neither categories nor an imputer */
    double *levels; /* [config.levels]: values that are predicted exactly; each column's ascend */
} pith_codebook;

static inline bool pith_has_codebook(const pith_config *c)
{
    return c->categories || c->imputer_width;
}

static inline bool pith_holds_words(const pith_codebook *book, size_t feature)
{
    return book->columns && book->columns[feature].has_words;
}

/* Sets the settings that count the data's categories and, with an imputer, its levels. Refuses a
 * column whose values do not fit the type that it was given. */
pith_status pith_size_codebook(pith_config *config, const pith_data *data, pith_error *error);

/* Fills in the book within the room that the settings give, and refuses as above. */
pith_status pith_fill_codebook(pith_codebook *book, const pith_config *config,
                               const pith_scales *scales, const pith_data *data, pith_error *error);

/* Widens the columns of which later training data has left the range, or the levels. */
void pith_widen_codebook(pith_codebook *book, const pith_scales *scales, const pith_data *data);

/* NaN for a cell that is missing, also by a code that the scales have found. `scales` may be NULL.
 */
double pith_known_cell(const pith_scales *scales, const pith_data *data, size_t stored_row,
                       size_t feature);

/* Of the category with this number, within its column. */
static inline size_t pith_category_slot(const pith_coding *c, double number)
{
    return number >= 0 && number < c->count ? (size_t)number : c->count - 1;
}

/* The place of `value` among the ascending values[count], or where it would go. */
size_t pith_search(const double *values, size_t count, double value);

/* Of the level that `value` is, within its column; or -1. */
static inline int pith_level_slot(const pith_codebook *book, const pith_coding *c, double value)
{
    const double *levels = c->count ? book->levels + c->first : NULL;
    const size_t place = pith_search(levels, c->count, value);
    return place < c->count && levels[place] == value ? (int)place : -1;
}

static inline double pith_standard_value(const pith_coding *c, double value)
{
    return ((c->knee > 0 ? asinh((value - c->origin) / c->knee) : value) - c->centre) / c->spread;
}

/* The inverse, kept within the column's range. */
static inline double pith_plain_value(const pith_coding *c, double standard)
{
    const double t = c->centre + standard * c->spread;
    return fmin(fmax(c->knee > 0 ? c->origin + c->knee * sinh(t) : t, c->low), c->high);
}

/* ---- levels.c and numbers.c ---- */

/* One column of some data. */
typedef struct pith_cells {
    const pith_data *data;
    const pith_scales *scales; /* or NULL */
    size_t feature;
} pith_cells;

/* Writes up to `most` levels, and sets the coding's count, `discrete` and, if the levels decide it,
 * its type. */
void pith_find_levels(pith_cells cells, size_t most, pith_coding *c, double *levels);

/* Given its levels[count], sets the rest of a column of numbers, and drops a level that is a stray.
 * Returns what breaks the type that it was given, or NULL. */
const char *pith_describe_numbers(pith_cells cells, pith_coding *c, double *levels);

#endif
