/* Finds the values that a column of numbers repeats: all of them if it has few, else its spikes. */
#include "base/sizes.h"
#include "schema/codebook.h"
#include "schema/outliers.h"

#include <string.h>

enum {
    MOST_ROWS = 1 << 16, /* that are counted */
    MOST_VALUES = 1024,  /* a frequent value is among the first so many that differ */
    ROWS_TO_A_LEVEL = 4, /* on average, in a column that has nothing but levels */
    LEAST_SPIKE = 4,     /* rows; and, in a column of very many values, one row in so many: */
    SPIKE_RARITY = 1000,
    NEIGHBOURS = 3 /* on each side */
};
#define SPIKY_SHARE 0.1 /* of the rows, in one spike, for the column to be called spiky */

typedef struct histogram {
    size_t size, rows;
    bool partial;
    double values[MOST_VALUES]; /* [size], ascending */
    uint32_t counts[MOST_VALUES];
} histogram;

size_t pith_search(const double *values, size_t count, double value)
{
    size_t low = 0;
    while (low < count) {
        const size_t middle = (low + count) / 2;
        if (values[middle] < value)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void count_value(histogram *h, double value)
{
    const size_t at = pith_search(h->values, h->size, value);
    h->rows++;
    if (at < h->size && h->values[at] == value) {
        h->counts[at]++;
    } else if (h->size == MOST_VALUES) {
        h->partial = true;
    } else {
        memmove(h->values + at + 1, h->values + at, (h->size - at) * sizeof *h->values);
        memmove(h->counts + at + 1, h->counts + at, (h->size++ - at) * sizeof *h->counts);
        h->values[at] = value;
        h->counts[at] = 1;
    }
}

/* The rows are taken in several strides, so that a sorted column shows its last values early. */
static void count_values(pith_cells cells, histogram *h)
{
    const size_t rows = min_size(cells.data->rows, MOST_ROWS), stride = div_up(rows, MOST_VALUES);
    h->size = h->rows = 0;
    h->partial = false;
    for (size_t start = 0; start < stride; start++) {
        for (size_t i = start; i < rows; i += stride) {
            const double value = pith_known_cell(
                cells.scales, cells.data, pith_sampled_row(cells.data, rows, i), cells.feature);
            if (!isnan(value))
                count_value(h, value);
        }
    }
}

/* It has far more rows than a smooth density would give it, on a grid of this `step`. */
static bool is_spike(const histogram *h, size_t at, double step)
{
    if (h->counts[at] < max_size(LEAST_SPIKE, h->partial ? h->rows / SPIKE_RARITY : 0))
        return false;
    const size_t first = at - min_size(at, NEIGHBOURS),
                 last = min_size(at + NEIGHBOURS, h->size - 1);
    double around = -(double)h->counts[at];
    for (size_t i = first; i <= last; i++)
        around += h->counts[i];
    const double places =
        h->partial ? (double)(last - first) : (h->values[last] - h->values[first]) / step;
    const double expected = around / fmax(places, 1);
    return h->counts[at] > 2 * expected + 4 * sqrt(expected);
}

/* Marks the `most` commonest spikes, and returns the rows of the commonest. */
static size_t mark_spikes(const histogram *h, size_t most, bool *marked)
{
    double step = INFINITY;
    for (size_t i = 1; i < h->size; i++)
        step = fmin(step, h->values[i] - h->values[i - 1]);
    size_t count = 0, largest = 0;
    for (size_t i = 0; i < h->size; i++) {
        count += marked[i] = is_spike(h, i, step);
        largest = max_size(largest, marked[i] ? h->counts[i] : 0);
    }
    for (; count > most; count--) {
        size_t rarest = SIZE_MAX;
        for (size_t i = 0; i < h->size; i++)
            rarest =
                marked[i] && (rarest == SIZE_MAX || h->counts[i] < h->counts[rarest]) ? i : rarest;
        marked[rarest] = false;
    }
    return largest;
}

void pith_find_levels(pith_cells cells, size_t most, pith_coding *c, double *levels)
{
    const bool found = c->type == PITH_COLUMN_AUTO;
    c->count = 0;
    if (c->type == PITH_COLUMN_REAL || c->type == PITH_COLUMN_POSITIVE ||
        c->type == PITH_COLUMN_HEAVY_TAILED)
        return;
    histogram h;
    count_values(cells, &h);
    bool marked[MOST_VALUES];
    c->discrete = h.size && h.size <= min_size(PITH_FEW_LEVELS, most) &&
                  (h.rows >= ROWS_TO_A_LEVEL * h.size || c->type == PITH_COLUMN_YES_NO);
    const size_t largest = c->discrete ? 0 : mark_spikes(&h, most, marked);
    for (size_t i = 0; i < h.size; i++) {
        if (c->discrete || marked[i])
            levels[c->count++] = h.values[i];
    }
    if (found && c->discrete && h.size == 2)
        c->type = PITH_COLUMN_YES_NO;
    else if (found && c->count && (double)largest >= SPIKY_SHARE * (double)h.rows)
        c->type = PITH_COLUMN_SPIKY;
}
