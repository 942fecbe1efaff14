/* The loss, its parts and the NLL over a data set. */
#include "base/error.h"
#include "infer/decode.h"

#include <math.h>
#include <string.h>

typedef struct evaluating {
    uint64_t seed;
    size_t rows, draws;
    double reconstruction, nll;
    double *kl, *mean, *spread; /* [latent] */
} evaluating;

static void evaluate_batch(const pith_model *model, pith_pass *pass, void *context)
{
    const evaluating *e = context;
    pass->seed = e->seed;
    pass->step = PITH_EVALUATION_STEP;
    pass->draw_pitch = e->rows;
    pass->binarize = model->weights->config.binarize;
    pith_importance_sample(pass, e->draws);
    pith_find_centres(pass);
}

static void add_up(const pith_model *model, pith_pass *pass, void *context)
{
    evaluating *e = context;
    const pith_row_estimates estimates = pith_estimates_of(pass);
    const size_t units = model->weights->config.latent;
    for (size_t row = 0; row < pass->rows; row++) {
        const float *means = pith_values_at(pith_centres_of(pass), row);
        const float *kl = pass->context->kl + row * units;
        double share = 1 / (double)(pass->first_row + row + 1);
        e->nll += estimates.nll[row];
        e->reconstruction += estimates.reconstruction[row];
        for (size_t unit = 0; unit < units; unit++) { /* Welford's update */
            double step = means[unit] - e->mean[unit];
            e->mean[unit] += step * share;
            e->spread[unit] += step * (means[unit] - e->mean[unit]);
            e->kl[unit] += kl[unit];
        }
    }
}

pith_status pith_evaluate_selection(pith_model *model, const pith_selection *selection,
                                    uint32_t samples, uint64_t seed, pith_evaluation *result,
                                    pith_error *error)
{
    const size_t units = model->weights->config.latent;
    double *sums = memset(model->context.per_unit, 0, 3 * units * sizeof *sums);
    evaluating e = {.seed = seed,
                    .rows = selection->rows.count,
                    .draws = max_size(samples, 1),
                    .kl = sums,
                    .mean = sums + units,
                    .spread = sums + 2 * units};
    PITH_TRY(pith_for_batches(
        model, selection,
        (pith_batch_job){evaluate_batch, add_up, &e, e.draws, pith_draws_at_once(model, e.draws)},
        error));

    const double rows = (double)e.rows;
    *result = (pith_evaluation){.rows = e.rows,
                                .reconstruction = e.reconstruction / rows,
                                .nll = samples ? e.nll / rows : NAN,
                                .kl_per_unit = e.kl,
                                .variance_per_unit = e.spread};
    for (size_t unit = 0; unit < units; unit++) {
        e.kl[unit] /= rows;
        e.spread[unit] /= rows;
        result->kl += e.kl[unit];
        result->active_units += e.spread[unit] > PITH_ACTIVE_VARIANCE;
    }
    result->loss = result->reconstruction + result->kl;
    return PITH_OK;
}

pith_status pith_evaluate(pith_model *model, const pith_data *data, uint32_t samples, uint64_t seed,
                          pith_evaluation *result, pith_error *error)
{
    if (samples && !pith_can(model, PITH_HAS_POSTERIOR))
        return PITH_FAIL(error, PITH_INVALID,
                         "samples estimates a VAE's NLL; model ae has no posterior to draw from");
    if (samples > PITH_MAX_BATCH)
        return PITH_FAIL(error, PITH_INVALID, "samples is %lu; it must be at most %u",
                         (unsigned long)samples, PITH_MAX_BATCH);
    if (data->rows == 0)
        return PITH_FAIL(error, PITH_BAD_DATA, "there are no rows to evaluate");
    pith_reader reader;
    PITH_TRY(pith_open_data(model, data, &reader, error));
    pith_selection all = pith_all_rows(&reader);
    return pith_evaluate_selection(model, &all, samples, seed, result, error);
}
