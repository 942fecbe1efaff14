/* How much of the data, and of its edges, the reconstructions keep. */
#include "analysis/cancel.h"
#include "analysis/measures.h"
#include "base/pool.h"

#include <math.h>

enum { SAMPLE_ROWS = 1024, CHUNK_ROWS = 64 };
#define GROSS_OUTLIER 10 /* deviations of the training data */

typedef struct running_mean {
    double count, mean;
} running_mean;

/* Sums of squares, in the units that the model sees. */
typedef struct square_sums {
    double spread, error, original_edges, rebuilt_edges;
} square_sums;

static void add_values(square_sums *t, running_mean *means, const float *original,
                       const float *rebuilt, size_t features)
{
    for (size_t i = 0; i < features; i++) {
        if (isnan(original[i]))
            continue;
        double value = original[i], before = value - means[i].mean;
        means[i].mean += before / ++means[i].count;
        t->spread += before * (value - means[i].mean);
        double miss = value - rebuilt[i];
        t->error += miss * miss;
    }
}

static void add_edge(square_sums *t, const float *original, const float *rebuilt, size_t step)
{
    double real = (double)original[step] - original[0], made = (double)rebuilt[step] - rebuilt[0];
    if (!isnan(real)) {
        t->original_edges += real * real;
        t->rebuilt_edges += made * made;
    }
}

static void add_edges(square_sums *t, const float *original, const float *rebuilt, pith_shape shape)
{
    size_t line = (size_t)shape.width * shape.channels;
    for (size_t y = 0; y < shape.height; y++)
        for (size_t x = 0, i = y * line; x < line; x++, i++) {
            if (x + shape.channels < line)
                add_edge(t, original + i, rebuilt + i, shape.channels);
            if (y + 1 < shape.height)
                add_edge(t, original + i, rebuilt + i, line);
        }
}

/* One such row would outweigh all the others. */
static bool has_gross_outlier(const float *row, size_t features)
{
    for (size_t i = 0; i < features; i++)
        if (fabsf(row[i]) >= GROSS_OUTLIER)
            return true;
    return false;
}

pith_status pith_measure_reconstructions(pith_model *model, const pith_data *data, pith_shape shape,
                                         const pith_analysis_options *options,
                                         pith_diagnosis *diagnosis, pith_error *error)
{
    size_t features = data->features;
    memory_pool pool = {0};
    size_t *indices = pool_take(&pool, SAMPLE_ROWS, sizeof *indices);
    size_t chunk_rows = min_size(data->rows, CHUNK_ROWS);
    float *original = pool_take(&pool, features, chunk_rows * sizeof *original);
    float *rebuilt = pool_take(&pool, features, chunk_rows * sizeof *rebuilt);
    running_mean *means = pool_take(&pool, features, sizeof *means);
    pith_status status = pool.failed ? PITH_OUT_OF_MEMORY(error) : PITH_OK;
    size_t rows = pool.failed ? 0 : pith_subsample(data, SAMPLE_ROWS, options->seed, indices).rows;

    bool standardised = pith_get_config(model)->scaling == PITH_SCALE_STANDARD;
    square_sums t = {0};
    for (size_t first = 0; first < rows && status == PITH_OK; first += CHUNK_ROWS) {
        pith_data chunk = *data;
        chunk.select = indices + first;
        chunk.rows = min_size(CHUNK_ROWS, rows - first);
        status = check_cancelled(options, error);
        if (status == PITH_OK)
            status = pith_reconstruct_scaled(model, &chunk, original, rebuilt, error);
        for (size_t at = 0; at < chunk.rows * features && status == PITH_OK; at += features) {
            if (standardised && !shape.width && has_gross_outlier(original + at, features))
                continue;
            add_values(&t, means, original + at, rebuilt + at, features);
            add_edges(&t, original + at, rebuilt + at, shape);
        }
    }
    pool_release(&pool);
    diagnosis->explained = t.spread > 0 ? fmax(0, 1 - t.error / t.spread) : NAN;
    diagnosis->sharpness = t.original_edges > 0 ? sqrt(t.rebuilt_edges / t.original_edges) : NAN;
    return status;
}

pith_status pith_find_gross_outlier(pith_model *model, const pith_data *data,
                                    const pith_analysis_options *options, bool *found,
                                    pith_error *error)
{
    *found = false;
    if (pith_get_config(model)->scaling != PITH_SCALE_STANDARD)
        return PITH_OK;
    float *seen = calloc(data->features, sizeof *seen);
    pith_status status = seen ? PITH_OK : PITH_OUT_OF_MEMORY(error);
    for (size_t row = 0; row < data->rows && status == PITH_OK && !*found; row++) {
        size_t stored = data->select ? data->select[row] : row;
        pith_data one = *data;
        one.select = &stored;
        one.rows = 1;
        status = pith_reconstruct_scaled(model, &one, seen, NULL, error);
        *found = has_gross_outlier(seen, data->features);
        if (status == PITH_OK)
            status = check_cancelled_after(row, data->features, options, error);
    }
    free(seen);
    return status;
}
