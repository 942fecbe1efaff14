/* Anomaly scores. */
#include "infer/score.h"

#include "base/error.h"
#include "imputer/imputer.h"
#include "infer/batches.h"
#include "model/centres.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct scoring {
    float *scores;
    float *excess;       /* [rows][features], or NULL */
    double fewest_cells; /* that a row needs for a score */
    float *batch_costs;  /* while calibrating, [rows of a round][features] to sum into: */
    double *cost, *seen; /* [features] */
} scoring;

static size_t score_draws(const pith_model *model)
{
    return pith_can(model, PITH_HAS_POSTERIOR) ? PITH_SCORE_DRAWS : 1;
}

/* The VAE can pay for an odd combination in its code, where no column is blamed for it. */
static void add_surprises(pith_pass *pass, double *nll, float *costs)
{
    const size_t features = pass->config->features;
    pass->draws = 1;
    pith_find_surprises(pass);
    for (size_t row = 0; row < pass->rows; row++) {
        const float *surprises = pith_spare_floats(pass, row);
        for (size_t j = 0; j < features; j++)
            nll[row] += surprises[j];
        if (costs)
            pass->kernels->add_scaled(surprises, 1, costs + row * features, features);
    }
}

/* Returns each row's NLL. Unless NULL, costs[rows][features] gets the means over the draws. */
static const double *run_fixed_draws(const pith_model *model, pith_pass *pass, float *costs)
{
    const size_t draws = score_draws(model), count = pass->rows * model->weights->config.features;
    pass->same_draws = true;
    pass->draw_pitch = 1;
    pass->costs = costs ? memset(costs, 0, count * sizeof *costs) : NULL;
    double *nll = pith_importance_sample(pass, draws).nll;
    for (size_t i = 0; costs && i < count; i++)
        costs[i] /= (float)draws;
    if (pass->config->surprise_cost > 0 && pass->config->imputer_width &&
        model->trainer->state.adapted)
        add_surprises(pass, nll, costs);
    return nll;
}

/* For lying in the columns' tails, and far from the centres. */
static double place_cost(const pith_model *model, const pith_pass *pass, const float *values,
                         float *costs)
{
    const pith_config *c = &model->weights->config;
    return pith_tail_cost(&model->weights->scales, values, c->features, c->tail_cost, costs) +
           pith_centre_cost(pass, values, costs);
}

static void score_batch(const pith_model *model, pith_pass *pass, void *context)
{
    const scoring *s = context;
    const size_t features = model->weights->config.features, first = (size_t)pass->first_row;
    float *excess = s->excess ? s->excess + first * features : NULL;
    const double *nll = run_fixed_draws(model, pass, excess);
    for (size_t row = 0; row < pass->rows; row++) {
        const float *target = pith_values_at(&pass->context->target, row);
        double score =
            nll[row] + place_cost(model, pass, target, excess ? excess + row * features : NULL);
        size_t missing = 0;
        for (size_t j = 0; j < features; j++) {
            if (isnan(target[j])) {
                score += model->weights->usual_cost[j];
                missing++;
            } else if (excess) {
                float *cost = &excess[row * features + j];
                *cost = fminf(*cost - model->weights->usual_cost[j], FLT_MAX);
            }
        }
        /* A row that overflows the model is as strange as can be. */
        s->scores[first + row] =
            (double)(features - missing) < s->fewest_cells ? NAN : (float)fmin(score, FLT_MAX);
    }
}

static pith_status run(pith_model *model, const pith_reader *reader, pith_batch_job job,
                       pith_error *error)
{
    pith_selection all = pith_all_rows(reader);
    job.draws = score_draws(model);
    job.draws_at_once = pith_draws_at_once(model, job.draws);
    return pith_for_batches(model, &all, job, error);
}

/* Half of those that a training row had: with fewer, "normal" would say too little. */
static double fewest_cells(const pith_model *model)
{
    double usual = 0;
    for (size_t j = 0; model->weights->scales.robust && j < model->weights->config.features; j++)
        usual += model->weights->scales.presence[j];
    return fmax(usual / 2, 1);
}

pith_status pith_score_rows(pith_model *model, const pith_reader *reader, float *scores,
                            float *excess, pith_error *error)
{
    scoring s = {.scores = scores, .excess = excess, .fewest_cells = fewest_cells(model)};
    return run(model, reader, (pith_batch_job){.run = score_batch, .context = &s}, error);
}

pith_status pith_score(pith_model *model, const pith_data *data, float *scores, float *excess,
                       pith_error *error)
{
    pith_reader reader;
    PITH_TRY(pith_open_data(model, data, &reader, error));
    return pith_score_rows(model, &reader, scores, excess, error);
}

static void find_costs(const pith_model *model, pith_pass *pass, void *context)
{
    const scoring *s = context;
    run_fixed_draws(model, pass, s->batch_costs + pass->round_row * pass->config->features);
}

static void sum_costs(const pith_model *model, pith_pass *pass, void *context)
{
    const scoring *s = context;
    const size_t features = model->weights->config.features;
    for (size_t row = 0; row < pass->rows; row++) {
        const float *target = pith_values_at(&pass->context->target, row);
        float *costs = s->batch_costs + (pass->round_row + row) * features;
        place_cost(model, pass, target, costs);
        for (size_t j = 0; j < features; j++) {
            if (!isnan(target[j]) && isfinite(costs[j])) {
                s->cost[j] += costs[j];
                s->seen[j]++;
            }
        }
    }
}

pith_status pith_set_usual_costs(pith_model *model, const pith_reader *reader, float *scratch,
                                 pith_error *error)
{
    const size_t features = model->weights->config.features;
    double *sums = memset(model->trainer->per_feature, 0, 2 * features * sizeof *sums);
    scoring s = {.batch_costs = scratch, .cost = sums, .seen = sums + features};
    PITH_TRY(run(model, reader,
                 (pith_batch_job){.run = find_costs, .collect = sum_costs, .context = &s}, error));
    for (size_t j = 0; j < features; j++)
        model->weights->usual_cost[j] = (float)(s.cost[j] / fmax(s.seen[j], 1));
    return PITH_OK;
}
