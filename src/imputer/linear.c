/* A multivariate normal over the standard values. Few rows are enough to find the linear relations
 * between columns, where a network would need many. A row costs the cube of its hidden cells, so a
 * wide table is cut into blocks of neighbouring columns, each with a normal of its own. */
#include "imputer/imputer.h"
#include "model/reader.h"

#include <string.h>

enum { BLOCK = 40, FITTED_ROWS = 4096, EM_STEPS = 12 };
#define RIDGE 1e-3 /* added to each variance, so that floats can invert the covariance */

typedef float square[BLOCK][BLOCK];

static size_t block_width(size_t numbers) { return div_up(numbers, div_up(numbers, BLOCK)); }

void pith_add_linear_parameters(pith_draft *d)
{
    const size_t numbers = pith_number_columns(d->config);
    pith_add_statistic(d, "means", numbers);
    pith_add_statistic(d, "precision", numbers * block_width(numbers));
}

/* In place, by Gauss-Jordan elimination; the matrix is positive definite. Its rows are padded to a
 * multiple of four. */
static void invert(square a, size_t size)
{
    const size_t padded = round_up(size, 4);
    for (size_t k = 0; k < size; k++) {
        const float inverse = 1 / (a[k][k] > 1e-12F ? a[k][k] : 1e-12F);
        float pivot[BLOCK];
        a[k][k] = 1;
        for (size_t j = 0; j < padded; j++)
            pivot[j] = a[k][j] * inverse;
        for (size_t i = 0; i < size; i++) {
            const float factor = a[i][k];
            a[i][k] = 0;
            for (size_t j = 0; j < padded; j++)
                a[i][j] -= factor * pivot[j];
        }
        memcpy(a[k], pivot, padded * sizeof *pivot);
    }
}

/* One block of one row. */
typedef struct block {
    const float *means, *precision; /* [size], and [size][stride] */
    size_t size, stride;
    size_t features[BLOCK]; /* [size] */
    float values[BLOCK];    /* NaN where they are unknown, until `condition` fills them in */
    size_t unknown, places[BLOCK];
    square covariance; /* [unknown][unknown], given the rest */
} block;

/* Moves on to the next block; false after the last. Start with *feature and b->size at 0. */
static bool next_block(block *b, pith_linear linear, const pith_codebook *book, size_t numbers,
                       size_t *feature)
{
    const size_t first = b->size ? book->columns[b->features[b->size - 1]].number + 1 : 0;
    if (first == numbers)
        return false;
    b->stride = block_width(numbers);
    b->means = linear.means + first;
    b->precision = linear.precision + first * b->stride;
    for (b->size = 0; b->size < min_size(b->stride, numbers - first); ++*feature) {
        if (!book->columns[*feature].has_words)
            b->features[b->size++] = *feature;
    }
    return true;
}

static void condition(block *b)
{
    float offsets[BLOCK], pulls[BLOCK];
    size_t unknown = 0;
    for (size_t i = 0; i < b->size; i++) {
        const bool known = !isnan(b->values[i]);
        offsets[i] = known ? b->values[i] - b->means[i] : 0;
        b->places[unknown] = i;
        unknown += !known;
    }
    b->unknown = unknown;
    for (size_t i = 0; i < unknown; i++) {
        const float *line = b->precision + b->places[i] * b->stride;
        float pull = 0;
        for (size_t j = 0; j < b->size; j++)
            pull += line[j] * offsets[j];
        pulls[i] = pull;
        for (size_t j = 0; j < round_up(unknown, 4); j++)
            b->covariance[i][j] = j < unknown ? line[b->places[j]] : 0;
    }
    invert(b->covariance, unknown);
    for (size_t i = 0; i < unknown; i++) {
        float value = b->means[b->places[i]];
        for (size_t j = 0; j < unknown; j++)
            value -= b->covariance[i][j] * pulls[j];
        b->values[b->places[i]] = value;
    }
}

void pith_predict_linearly(pith_linear linear, const pith_config *config, const pith_codebook *book,
                           pith_cell *cells)
{
    block b;
    b.size = 0;
    for (size_t feature = 0; next_block(&b, linear, book, pith_number_columns(config), &feature);) {
        for (size_t i = 0; i < b.size; i++) {
            const pith_cell cell = cells[b.features[i]];
            b.values[i] = pith_is_visible(cell) ? pith_as_input(cell.value) : NAN;
        }
        condition(&b);
        for (size_t i = 0; i < b.unknown; i++) {
            pith_cell *cell = &cells[b.features[b.places[i]]];
            cell->centre = pith_as_input(b.values[b.places[i]]);
            cell->spread = sqrtf(fmaxf(b.covariance[i][i], (float)RIDGE));
        }
    }
}

/* One step of EM: the moments of the filled rows, into `means` and `covariance`. The covariance has
 * one made-up row's worth of the identity in it. Returns whether any cell was missing. */
static bool find_moments(block *b, const pith_reader *reader, float *means, square covariance)
{
    const size_t rows = min_size(reader->data.rows, FITTED_ROWS), size = b->size;
    double sums[BLOCK] = {0}, products[BLOCK][BLOCK] = {{0}};
    bool missing = false;
    for (size_t row = 0; row < rows; row++) {
        const size_t stored = pith_sampled_row(&reader->data, rows, row);
        for (size_t i = 0; i < size; i++)
            b->values[i] = pith_as_input(pith_read_cell_of(reader, stored, b->features[i]).value);
        condition(b);
        missing |= b->unknown > 0;
        for (size_t i = 0; i < size; i++) {
            sums[i] += b->values[i];
            for (size_t j = 0; j < size; j++)
                products[i][j] += (double)b->values[i] * b->values[j];
        }
        for (size_t i = 0; i < b->unknown * b->unknown; i++)
            products[b->places[i / b->unknown]][b->places[i % b->unknown]] +=
                b->covariance[i / b->unknown][i % b->unknown];
    }
    memset(covariance, 0, sizeof(square));
    for (size_t i = 0; i < size; i++) {
        means[i] = (float)(sums[i] / (double)rows);
        for (size_t j = 0; j < size; j++)
            covariance[i][j] =
                (float)((products[i][j] - sums[i] * sums[j] / (double)rows + (i == j)) /
                            (double)(rows + 1) +
                        (i == j) * RIDGE);
    }
    return missing;
}

void pith_fit_linear(pith_linear linear, const pith_reader *reader, size_t numbers)
{
    block b;
    b.size = 0;
    for (size_t feature = 0; next_block(&b, linear, reader->codebook, numbers, &feature);) {
        float *means = (float *)b.means, *precision = (float *)b.precision;
        memset(means, 0, b.size * sizeof *means);
        for (size_t i = 0; i < b.size * b.stride; i++)
            precision[i] = i / b.stride == i % b.stride;
        for (size_t step = 0, missing = true; missing && step < EM_STEPS; step++) {
            square covariance;
            missing = find_moments(&b, reader, means, covariance);
            invert(covariance, b.size);
            for (size_t i = 0; i < b.size; i++)
                memcpy(precision + i * b.stride, covariance[i], b.size * sizeof *precision);
        }
    }
}
