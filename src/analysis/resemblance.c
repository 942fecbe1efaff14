/* How far samples are from the data, by each feature's mean and deviation as the model sees them.
 * An independent decoder's samples leave the noise out, so their deviations are held against the
 * reconstructions'. An autoregressive one's are held against the data's, and so are the deviations
 * of the steps from each value to the next. */
#include "analysis/cancel.h"
#include "analysis/measures.h"
#include "base/pool.h"

#include <float.h>
#include <math.h>

enum { SAMPLE_ROWS = 512, FEWEST_ROWS = 100, CHUNK_ROWS = 128 };
enum { DATA, REBUILT, SAMPLED, DATA_STEPS, SAMPLED_STEPS, SOURCES };
#define FARTHEST 5.0F /* a few far values must not decide a feature's figures */

typedef struct moments {
    double count, sum, squares;
} moments;

static void add_rows(moments *m, const float *values, size_t rows, size_t features)
{
    for (size_t row = 0; row < rows; row++) {
        for (moments *own = m; own < m + features; own++, values++) {
            const double x = isnan(*values) ? 0 : fmaxf(fminf(*values, FARTHEST), -FARTHEST);
            *own = (moments){own->count + !isnan(*values), own->sum + x, own->squares + x * x};
        }
    }
}

/* Overwrites the values. In an image, a step leads to the same channel of the next pixel. */
static void add_steps(moments *m, float *values, size_t rows, const pith_config *config)
{
    const size_t features = config->features, reach = max_size(config->shape.channels, 1);
    for (float *row = values; row < values + rows * features; row += features) {
        for (size_t j = 0; j < features; j++)
            row[j] = j + reach < features ? (row[j + reach] - row[j]) * (float)M_SQRT1_2 : 0;
    }
    add_rows(m, values, rows, features);
}

static double mean_of(moments m) { return m.sum / m.count; }

static double deviation_of(moments m)
{
    return sqrt(fmax(m.squares / m.count - mean_of(m) * mean_of(m), 0));
}

typedef struct survey {
    pith_model *model;
    const float *offset, *factor;
    float *seen, *made; /* [CHUNK_ROWS][features] */
    moments *sums;      /* [SOURCES][features] */
} survey;

static pith_status add_chunk(const survey *s, const pith_data *chunk, uint64_t seed,
                             pith_error *error)
{
    const size_t features = chunk->features;
    const pith_config *config = pith_get_config(s->model);
    int32_t labels[CHUNK_ROWS] = {0};
    PITH_TRY(pith_reconstruct_scaled(s->model, chunk, s->seen, s->made, error));
    add_rows(s->sums + DATA * features, s->seen, chunk->rows, features);
    add_steps(s->sums + DATA_STEPS * features, s->seen, chunk->rows, config);
    add_rows(s->sums + REBUILT * features, s->made, chunk->rows, features);
    for (size_t row = 0; chunk->labels && row < chunk->rows; row++)
        labels[row] = chunk->labels[chunk->select[row]];
    PITH_TRY(pith_sample(s->model, chunk->rows, labels, seed, s->made, error));
    /* Scaled as the data is, where a column's scale is not linear. */
    const pith_data drawn = {s->made, PITH_F32, chunk->rows, features, .labels = labels};
    if (config->imputer_width) {
        PITH_TRY(pith_reconstruct_scaled(s->model, &drawn, s->seen, NULL, error));
        add_rows(s->sums + SAMPLED * features, s->seen, chunk->rows, features);
        return PITH_OK;
    }
    for (float *row = s->made; row < s->made + chunk->rows * features; row += features) {
        for (size_t j = 0; j < features; j++)
            row[j] = (row[j] - s->offset[j]) * s->factor[j];
    }
    add_rows(s->sums + SAMPLED * features, s->made, chunk->rows, features);
    add_steps(s->sums + SAMPLED_STEPS * features, s->made, chunk->rows, config);
    return PITH_OK;
}

static void compare(const survey *s, size_t features, pith_diagnosis *diagnosis)
{
    const uint64_t can = pith_capabilities(pith_get_config(s->model));
    const bool draws = can & (PITH_HAS_AUTOREGRESSION | PITH_HAS_IMPUTER);
    double spread = 0, shift = 0, stretch = 0, expected = 0, found = 0;
    for (size_t j = 0; j < features; j++) {
        const moments data = s->sums[DATA * features + j], made = s->sums[SAMPLED * features + j];
        /* Beside a large offset, a sample has lost its digits. */
        if (data.count < 2 || FLT_EPSILON * fabsf(s->offset[j] * s->factor[j]) > 0.1F)
            continue;
        const double wanted = deviation_of(draws ? data : s->sums[REBUILT * features + j]);
        spread += pow(deviation_of(data), 2);
        shift += pow(mean_of(made) - mean_of(data), 2);
        stretch += pow(deviation_of(made) - wanted, 2);
        const moments steps = s->sums[DATA_STEPS * features + j];
        if (can & PITH_HAS_AUTOREGRESSION && steps.count >= 2)
            stretch +=
                pow(deviation_of(s->sums[SAMPLED_STEPS * features + j]) - deviation_of(steps), 2);
        expected += wanted * wanted;
        found += pow(deviation_of(made), 2);
    }
    if (spread > 0 && expected > 0) {
        diagnosis->sample_mismatch = sqrt((shift + stretch) / spread);
        diagnosis->sample_spread = sqrt(found / expected);
    }
}

pith_status pith_measure_samples(pith_model *model, const pith_data *data,
                                 const pith_analysis_options *options, pith_diagnosis *diagnosis,
                                 pith_error *error)
{
    diagnosis->sample_mismatch = diagnosis->sample_spread = NAN;
    if (!(pith_capabilities(pith_get_config(model)) & PITH_HAS_PRIOR) || data->rows < FEWEST_ROWS)
        return PITH_OK;
    const size_t features = data->features;
    size_t indices[SAMPLE_ROWS];
    const pith_data sample = pith_subsample(data, SAMPLE_ROWS, options->seed, indices);
    memory_pool pool = {0};
    survey s = {.model = model,
                .seen = pool_take(&pool, features, sizeof(float[CHUNK_ROWS])),
                .made = pool_take(&pool, features, sizeof(float[CHUNK_ROWS])),
                .sums = pool_take(&pool, features, sizeof(moments[SOURCES]))};
    pith_get_scaling(model, &s.offset, &s.factor);
    pith_status status = pool.failed ? PITH_OUT_OF_MEMORY(error) : PITH_OK;
    for (size_t first = 0; status == PITH_OK && first < sample.rows; first += CHUNK_ROWS) {
        pith_data chunk = sample;
        chunk.select += first;
        chunk.rows = min_size(CHUNK_ROWS, sample.rows - first);
        status = check_cancelled(options, error);
        if (status == PITH_OK)
            status = add_chunk(&s, &chunk, options->seed + first, error);
    }
    if (status == PITH_OK)
        compare(&s, features, diagnosis);
    pool_release(&pool);
    return status;
}
