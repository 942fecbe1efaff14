#include "analysis/contrast.h"

#include <math.h>

pith_status pith_start_contrast(pith_model *model, const pith_data *data, size_t most,
                                size_t voters, uint64_t seed, memory_pool *pool, code_contrast *c,
                                pith_error *error)
{
    const size_t rows = min_size(data->rows, most), latent = pith_get_config(model)->latent;
    size_t *indices = pool_take(pool, rows, sizeof *indices);
    *c = (code_contrast){.model = model,
                         .latent = latent,
                         .voters = voters,
                         .active = pool_take(pool, latent, sizeof *c->active),
                         .drawn = pool_take(pool, rows, latent * sizeof *c->drawn),
                         .votes = pool_take(pool, rows, sizeof *c->votes),
                         .pooled = pool_take(pool, 2 * rows, latent * sizeof *c->pooled)};
    if (pool->failed)
        return PITH_OUT_OF_MEMORY(error);
    c->sample = pith_subsample(data, rows, seed, indices);
    PITH_TRY(pith_encode(model, &c->sample, c->drawn, NULL, error));
    for (size_t unit = 0; unit < latent; unit++) {
        double sum = 0, squares = 0;
        for (const float *mean = c->drawn + unit; mean < c->drawn + rows * latent; mean += latent) {
            sum += *mean;
            squares += (double)*mean * *mean;
        }
        if (squares - sum * sum / (double)rows > PITH_ACTIVE_VARIANCE * (double)rows)
            c->active[c->active_count++] = unit;
    }
    return PITH_OK;
}

/* A code that is not finite lies as far out as any. */
static void pool_active_units(const code_contrast *c, float *pooled)
{
    for (size_t row = 0; row < c->sample.rows; row++) {
        for (size_t i = 0; i < c->active_count; i++)
            *pooled++ = fmaxf(fminf(c->drawn[row * c->latent + c->active[i]], 1e3F), -1e3F);
    }
}

static pith_status count_votes(analysis_workspace *workspace, void *context)
{
    const code_contrast *c = context;
    const size_t half = c->sample.rows;
    neighbour *found = pool_take(&workspace->pool, 2 * half, c->voters * sizeof *found);
    PITH_TRY(workspace_check(workspace));
    PITH_TRY(pith_find_neighbours(workspace, (point_set){c->pooled, 2 * half, c->active_count},
                                  c->voters, found));
    for (size_t row = 0; row < half; row++) {
        c->votes[row] = 0;
        for (size_t i = 0; i < c->voters; i++)
            c->votes[row] += found[(half + row) * c->voters + i].row < half;
    }
    return PITH_OK;
}

pith_status pith_take_votes(code_contrast *c, const pith_analysis_options *options,
                            pith_error *error)
{
    const size_t rows = c->sample.rows;
    PITH_TRY(pith_sample_posterior(c->model, &c->sample, options->seed, c->drawn, error));
    pool_active_units(c, c->pooled);
    PITH_TRY(pith_sample_codes(c->model, rows, options->seed, c->drawn, error));
    pool_active_units(c, c->pooled + rows * c->active_count);
    return pith_workspace_run(options, 2 * rows, count_votes, c, error);
}
