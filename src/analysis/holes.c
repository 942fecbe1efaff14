/* Holes in the latent space, by a two-sample test. Draws from the rows' posteriors are pooled with
 * as many from the prior. Where the two agree, a draw's neighbours come from both alike; a prior
 * draw whose neighbours are nearly all the prior's lies where the decoder was not trained. */
#include "analysis/measures.h"
#include "analysis/neighbours.h"
#include "analysis/random.h"

#include <math.h>

enum {
    SAMPLE_ROWS = 2048,
    LEAST_ROWS = 100,
    VOTERS = 10,
    HOLE_VOTES = 9 /* which happens to 1% of draws by chance */
};

typedef struct hole_test {
    point_set pooled; /* the posteriors' draws, then the prior's */
    double share;
} hole_test;

static pith_status count_holes(analysis_workspace *workspace, void *context)
{
    hole_test *test = context;
    size_t half = test->pooled.rows / 2, holes = 0;
    neighbour *found = pool_take(&workspace->pool, test->pooled.rows, VOTERS * sizeof *found);
    PITH_TRY(workspace_check(workspace));
    PITH_TRY(pith_find_neighbours(workspace, test->pooled, VOTERS, found));
    for (size_t row = half; row < 2 * half; row++) {
        size_t votes = 0;
        for (size_t i = 0; i < VOTERS; i++)
            votes += found[row * VOTERS + i].row >= half;
        holes += votes >= HOLE_VOTES;
    }
    test->share = (double)holes / (double)half;
    return PITH_OK;
}

/* Inactive units match the prior, and would only hide the others' holes, so they are left out. */
static bool draw_pooled(const pith_evaluation *evaluation, const float *means,
                        const float *log_variances, size_t rows, size_t latent, uint64_t seed,
                        float *pooled)
{
    random_source random = {seed, RANDOM_HOLES, 0};
    size_t count = 0;
    bool finite = true;
    for (size_t i = 0; i < rows * latent; i++)
        if (evaluation->variance_per_unit[i % latent] > PITH_ACTIVE_VARIANCE) {
            double sigma = exp(fminf(log_variances[i], PITH_LOG_VARIANCE_CAP) / 2.0);
            pooled[count] = (float)(means[i] + sigma * pith_draw_normal(&random));
            finite = finite && isfinite(pooled[count]);
            count++;
        }
    for (size_t i = 0; i < count; i++)
        pooled[count + i] = (float)pith_draw_normal(&random);
    return finite;
}

pith_status pith_measure_holes(pith_model *model, const pith_data *data,
                               const pith_evaluation *evaluation,
                               const pith_analysis_options *options, pith_diagnosis *diagnosis,
                               pith_error *error)
{
    const pith_config *config = pith_get_config(model);
    size_t latent = config->latent, active = evaluation->active_units;
    size_t rows = min_size(data->rows, SAMPLE_ROWS);
    diagnosis->hole_share = NAN;
    if (!(pith_capabilities(config) & PITH_HAS_SPHERICAL_PRIOR) || active == 0 || rows < LEAST_ROWS)
        return PITH_OK;

    memory_pool pool = {0};
    size_t *indices = pool_take(&pool, rows, sizeof *indices);
    float *means = pool_take(&pool, rows, latent * sizeof *means);
    float *log_variances = pool_take(&pool, rows, latent * sizeof *log_variances);
    float *pooled = pool_take(&pool, 2 * rows, latent * sizeof *pooled);
    pith_status status = pool.failed ? PITH_OUT_OF_MEMORY(error) : PITH_OK;
    if (status == PITH_OK) {
        pith_data sample = pith_subsample(data, rows, options->seed, indices);
        status = pith_encode(model, &sample, means, log_variances, error);
    }
    hole_test test = {{pooled, 2 * rows, active}, NAN};
    if (status == PITH_OK &&
        draw_pooled(evaluation, means, log_variances, rows, latent, options->seed, pooled))
        status = pith_workspace_run(options, 2 * rows, count_holes, &test, error);
    diagnosis->hole_share = test.share;
    pool_release(&pool);
    return status;
}
