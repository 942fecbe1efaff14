/* The range, the decimals and the shape of a column of numbers, apart from its levels. */
#include "base/sizes.h"
#include "schema/codebook.h"
#include "schema/outliers.h"

#include <float.h>

enum { KEPT_DIGITS = 6, MOST_DECIMALS = 300 }; /* the first count from the column's deviation */
#define HEAVY_KURTOSIS 8
#define LESS_SKEW 0.1 /* that a logarithm must gain */

typedef struct sample {
    size_t count;
    double values[PITH_OUTLIER_SAMPLE];
} sample;

static double cell_at(pith_cells cells, size_t row)
{
    return pith_known_cell(cells.scales, cells.data, pith_stored_row(cells.data, row),
                           cells.feature);
}

/* The place of the level that `value` is, or `count`. */
static size_t level_of(const pith_coding *c, const double *levels, double value)
{
    const size_t place = pith_search(levels, c->count, value);
    return place < c->count && levels[place] == value ? place : c->count;
}

static bool is_wanted(const pith_coding *c, const double *levels, pith_fences fences, double value)
{
    return pith_within(fences, value) && (c->discrete || level_of(c, levels, value) == c->count);
}

/* Evenly spaced values within the fences, in ascending order; not the levels, if there are others.
 */
static void draw_sample(pith_cells cells, const pith_coding *c, const double *levels,
                        pith_fences fences, sample *s)
{
    size_t wanted = 0, seen = 0;
    for (size_t row = 0; row < cells.data->rows; row++)
        wanted += is_wanted(c, levels, fences, cell_at(cells, row));
    const size_t count = min_size(wanted, PITH_OUTLIER_SAMPLE);
    s->count = 0;
    for (size_t row = 0; s->count < count; row++) {
        const double value = cell_at(cells, row);
        if (is_wanted(c, levels, fences, value) &&
            seen++ == even_part(wanted, count, s->count).first)
            s->values[s->count++] = value;
    }
    pith_sort(s->values, s->count);
}

/* Finds the range. A rare level far outside it is a stray, such as a code for a failed reading. */
static void find_range(pith_cells cells, pith_fences fences, pith_coding *c, double *levels)
{
    size_t rows[PITH_MOST_LEVELS + 1] = {0}, all = 0;
    c->low = DBL_MAX;
    c->high = -DBL_MAX;
    for (size_t row = 0; row < cells.data->rows; row++) {
        const double value = cell_at(cells, row);
        if (isnan(value))
            continue;
        const size_t level = level_of(c, levels, value);
        rows[level]++;
        all++;
        if (level == c->count && pith_within(fences, value)) {
            c->low = fmin(c->low, value);
            c->high = fmax(c->high, value);
        }
    }
    uint32_t kept = 0;
    for (size_t i = 0; i < c->count; i++) {
        if (pith_within(fences, levels[i]) ||
            (double)rows[i] > ceil(PITH_OUTLIER_SHARE * (double)all))
            levels[kept++] = levels[i];
    }
    c->count = kept;
    c->discrete = kept && c->low > c->high;
}

typedef struct moments {
    double mean, deviation, skewness, kurtosis;
} moments;

/* Of the values after the coding's own transform. */
static moments moments_of(const sample *s, pith_coding c)
{
    c.centre = 0;
    c.spread = 1;
    const double count = fmax((double)s->count, 1);
    double mean = 0, sums[3] = {0};
    for (size_t i = 0; i < s->count; i++)
        mean += pith_standard_value(&c, s->values[i]) / count;
    for (size_t i = 0; i < s->count; i++) {
        const double off = pith_standard_value(&c, s->values[i]) - mean;
        sums[0] += off * off / count;
        sums[1] += off * off * off / count;
        sums[2] += off * off * off * off / count;
    }
    if (!s->count || s->values[0] == s->values[s->count - 1] || !isnormal(sums[0] * sums[0]))
        return (moments){mean, 0, 0, 0};
    return (moments){mean, sqrt(sums[0]), sums[1] / pow(sums[0], 1.5),
                     sums[2] / (sums[0] * sums[0])};
}

/* The fewest that write every value, as far as its type holds it; or `most`. */
static int count_decimals(const sample *s, pith_type type, int most)
{
    const double slack = type == PITH_F32 ? FLT_EPSILON : 4 * DBL_EPSILON;
    int decimals = 0;
    for (size_t i = 0; i < s->count && decimals < most;) {
        const double shifted = s->values[i] * pow(10, decimals);
        const bool fits = fabs(shifted - nearbyint(shifted)) <= slack * fabs(shifted);
        i += fits;
        decimals += !fits;
    }
    return decimals;
}

/* A logarithm for amounts, which have no negative values; else one for each tail. */
static void bend(const sample *s, pith_coding *c)
{
    const double *v = s->values;
    const size_t n = s->count, zeros = pith_search(v, n, DBL_MIN);
    c->origin = v[0] >= 0 ? 0 : v[n / 2];
    c->knee = v[0] < 0     ? v[3 * n / 4] - v[n / 4]
              : zeros == 0 ? v[0] / 2
              : zeros < n  ? v[zeros + (n - zeros) / 10]
                           : 0;
}

const char *pith_describe_numbers(pith_cells cells, pith_coding *c, double *levels)
{
    const pith_column_type asked = c->type;
    sample s;
    draw_sample(cells, c, levels, (pith_fences){-INFINITY, INFINITY}, &s);
    const pith_fences fences = pith_find_fences(s.values, s.count, PITH_CELL_RULE, NULL);
    draw_sample(cells, c, levels, fences, &s);
    find_range(cells, fences, c, levels);

    const moments plain = moments_of(&s, *c);
    moments used = plain;
    const bool heavy = plain.kurtosis > HEAVY_KURTOSIS, negative = s.count && s.values[0] < 0;
    if (!c->discrete && plain.deviation > 0 && asked != PITH_COLUMN_REAL) {
        bend(&s, c);
        used = moments_of(&s, *c);
        const bool helps =
            negative ? heavy : fabs(used.skewness) + LESS_SKEW < fabs(plain.skewness);
        if (!(helps || asked == PITH_COLUMN_POSITIVE || asked == PITH_COLUMN_HEAVY_TAILED) ||
            used.deviation == 0) {
            c->origin = c->knee = 0;
            used = plain;
        }
    }
    c->centre = used.mean;
    c->spread = used.deviation > 0 ? used.deviation : 1;

    const double size = plain.deviation > 0 ? plain.deviation : fmax(fabs(plain.mean), 1);
    const int most = (int)fmin(fmax(KEPT_DIGITS - floor(log10(size)), 1), MOST_DECIMALS);
    c->decimals = asked == PITH_COLUMN_REAL && count_decimals(&s, cells.data->type, 1) == 0
                      ? most
                      : count_decimals(&s, cells.data->type, most);
    if (asked == PITH_COLUMN_AUTO)
        c->type = heavy && c->knee > 0 ? PITH_COLUMN_HEAVY_TAILED
                  : c->decimals == 0   ? PITH_COLUMN_WHOLE
                  : negative           ? PITH_COLUMN_REAL
                                       : PITH_COLUMN_POSITIVE;
    if (asked == PITH_COLUMN_WHOLE && c->decimals > 0)
        return "fractions";
    if (asked == PITH_COLUMN_POSITIVE && negative)
        return "negative values";
    return asked == PITH_COLUMN_YES_NO && !(c->discrete && c->count <= 2) ? "more than two values"
                                                                          : NULL;
}
