/* Whether any two features are plainly correlated. If none are, a code has nothing to carry. */
#include "analysis/cancel.h"
#include "analysis/measures.h"
#include "base/pool.h"

#include <math.h>

enum { SAMPLE_ROWS = 512, SAMPLE_FEATURES = 256 };
/* Of a correlation. Two such features share more information than a collapsed code holds. */
#define PLAIN_SQUARE 0.25
#define CLIP 4.0F /* deviations of the training data, so that no stray cell makes a correlation */

/* Sampled features come as pairs of neighbours, since near pixels are the most alike. */
static size_t sampled_feature(size_t index, size_t features)
{
    return features <= SAMPLE_FEATURES ? index
                                       : index / 2 * (features / (SAMPLE_FEATURES / 2)) + index % 2;
}

/* To mean 0 and length 1. Missing values, and those of a constant, become 0. */
static void normalise(float *values, size_t count)
{
    double sum = 0, present = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        sum += isnan(values[i]) ? 0 : values[i];
        present += !isnan(values[i]);
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = isnan(values[i]) ? 0 : (float)(values[i] - sum / present);
        squares += (double)values[i] * values[i];
    }
    for (size_t i = 0; squares > 0 && i < count; i++)
        values[i] = (float)(values[i] / sqrt(squares));
}

/* `columns` is [count][rows]. */
static double largest_square(float *columns, size_t count, size_t rows)
{
    double largest = 0;
    for (size_t a = 0; a < count; a++) {
        normalise(columns + a * rows, rows);
        for (size_t b = 0; b < a; b++) {
            double product = 0;
            for (size_t row = 0; row < rows; row++)
                product += (double)columns[a * rows + row] * columns[b * rows + row];
            largest = fmax(largest, product * product);
        }
    }
    return largest;
}

pith_status pith_find_correlation(pith_model *model, const pith_data *data,
                                  const pith_analysis_options *options, bool *correlated,
                                  pith_error *error)
{
    size_t indices[SAMPLE_ROWS], count = min_size(data->features, SAMPLE_FEATURES);
    pith_data sample = pith_subsample(data, SAMPLE_ROWS, options->seed, indices), one = sample;
    bool clips = pith_get_config(model)->scaling == PITH_SCALE_STANDARD;
    memory_pool pool = {0};
    float *columns = pool_take(&pool, count, sample.rows * sizeof *columns);
    float *seen = pool_take(&pool, data->features, sizeof *seen);
    pith_status status = pool.failed ? PITH_OUT_OF_MEMORY(error) : PITH_OK;
    one.rows = 1;
    for (size_t row = 0; row < sample.rows && status == PITH_OK; row++) {
        one.select = sample.select + row;
        status = pith_reconstruct_scaled(model, &one, seen, NULL, error);
        for (size_t i = 0; i < count; i++) {
            float value = seen[sampled_feature(i, data->features)];
            columns[i * sample.rows + row] =
                clips && fabsf(value) > CLIP ? copysignf(CLIP, value) : value;
        }
        if (status == PITH_OK)
            status = check_cancelled_after(row, data->features, options, error);
    }
    /* Among count^2 / 2 unrelated pairs, the largest square seldom passes this. */
    double by_chance = (4 * log((double)count) + 6) / (double)sample.rows;
    *correlated =
        status == PITH_OK && largest_square(columns, count, sample.rows) > PLAIN_SQUARE + by_chance;
    pool_release(&pool);
    return status;
}
