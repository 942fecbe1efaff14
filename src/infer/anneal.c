/* The NLL by annealed importance sampling (Neal, 2001), from the encoder's posterior to the true
 * one. Step sizes are adapted beforehand on chains that are then dropped, since adapting on the way
 * would bias the weights. */
#include "base/reserved.h"
#include "infer/chains.h"
#include "infer/encoder_gap.h"

#include <math.h>

enum { CHAINS = 4, LEAPS = 5, PILOT_MOVES = 12 };

typedef struct annealing {
    size_t steps, step;
    const float *true_codes; /* of the reverse direction */
    double *log_weights;     /* [rows][chains] */
    double *accepted;        /* [rows], summed over the steps */
} annealing;

static void pilot(const pith_chain_batch *b, void *context)
{
    const annealing *a = context;
    if (a->step == 0) {
        pith_draw_normals(b, b->now.position);
        pith_find_costs(b, b->now, true);
        return;
    }
    pith_move_chains(b, 1, LEAPS);
    pith_adapt_steps(b, a->step);
}

static void start(const pith_chain_batch *b, void *context)
{
    const annealing *a = context;
    const size_t units = b->all->units, count = b->all->count;
    pith_draw_normals(b, b->now.position);
    for (size_t chain = 0; chain < b->size; chain++) {
        const size_t row = chain / count;
        const float *mean = pith_values_at(&b->pass->context->posterior, row);
        for (size_t i = 0; a->true_codes && i < units; i++)
            b->now.position[chain * units + i] =
                (a->true_codes[((size_t)b->pass->first_row + row) * units + i] - mean[i]) /
                expf(pith_log_sigma(mean[units + i]));
        a->log_weights[b->first * count + chain] = a->accepted[b->first + row] = 0;
    }
    pith_find_costs(b, b->now, true);
}

/* The cost varies most under the encoder's own posterior, so the steps are finest there. */
static double temperature(const annealing *a, size_t step)
{
    const double share = (double)(a->true_codes ? a->steps - step : step) / (double)a->steps;
    return share * share;
}

static void advance(const pith_chain_batch *b, void *context)
{
    const annealing *a = context;
    const double next = temperature(a, a->step + 1), change = next - temperature(a, a->step);
    for (size_t chain = 0; chain < b->size; chain++)
        a->log_weights[b->first * b->all->count + chain] -= change * b->now.cost[chain];
    pith_move_chains(b, (float)next, LEAPS);
    for (size_t row = 0; row < b->pass->rows; row++)
        a->accepted[b->first + row] += b->accepted[row];
}

static double log_mean_exp(const double *x, size_t count)
{
    double most = -INFINITY, sum = 0;
    for (size_t i = 0; i < count; i++)
        most = fmax(most, x[i]);
    for (size_t i = 0; i < count; i++)
        sum += exp(x[i] - most);
    return most + log(sum / (double)count);
}

static pith_status anneal_group(pith_chains *c, annealing *a, pith_annealing *sums,
                                pith_error *error)
{
    for (a->step = 0; a->step <= PILOT_MOVES; a->step++)
        PITH_TRY(pith_run_chains(c, pilot, a, error));
    PITH_TRY(pith_run_chains(c, start, a, error));
    for (a->step = 0; a->step < a->steps; a->step++)
        PITH_TRY(pith_run_chains(c, advance, a, error));
    for (size_t row = 0; row < c->group.count; row++) {
        /* Forward the weights estimate p(x), and in reverse its inverse. */
        const double estimate = log_mean_exp(a->log_weights + row * c->count, c->count);
        sums->nll += a->true_codes ? estimate : -estimate;
        sums->acceptance += a->accepted[row] / (double)a->steps;
    }
    return PITH_OK;
}

static pith_status anneal(pith_chains *c, const pith_anneal_settings *settings,
                          pith_annealing *result, pith_error *error)
{
    annealing a = {.steps = settings->steps,
                   .true_codes = settings->true_codes,
                   .log_weights = pool_take(&c->pool, c->most_rows, c->count * sizeof(double)),
                   .accepted = pool_take(&c->pool, c->most_rows, sizeof(double))};
    pith_row_fits fits = pith_new_row_fits(c);
    if (c->pool.failed)
        return PITH_OUT_OF_MEMORY(error);
    c->binarize = c->model->weights->config.binarize;
    pith_annealing sums = {0};
    while (pith_next_group(c)) {
        PITH_TRY(anneal_group(c, &a, &sums, error));
        if (!settings->nll_only)
            PITH_TRY(pith_fit_rows(c, &fits, &sums.loss, &sums.encoder_gap, error));
    }
    const double rows = (double)c->reader.data.rows;
    *result =
        (pith_annealing){.rows = c->reader.data.rows,
                         .nll = sums.nll / rows,
                         .loss = settings->nll_only ? NAN : sums.loss / rows,
                         .encoder_gap = settings->nll_only ? NAN : fmax(sums.encoder_gap / rows, 0),
                         .acceptance = sums.acceptance / rows};
    return PITH_OK;
}

pith_status pith_anneal(pith_model *model, const pith_data *data,
                        const pith_anneal_settings *settings, pith_annealing *result,
                        pith_error *error)
{
    PITH_TRY(PITH_CHECK_RESERVED(pith_anneal_settings, settings, error));
    if (settings->steps < 1 || settings->steps > PITH_MAX_MCMC_STEPS)
        return PITH_FAIL(error, PITH_INVALID, "AIS takes 1 to %u steps", PITH_MAX_MCMC_STEPS);
    if (settings->chains > PITH_MAX_CHAINS)
        return PITH_FAIL(error, PITH_INVALID, "AIS takes at most %u chains", PITH_MAX_CHAINS);
    if (settings->true_codes && model->weights->config.flow)
        return PITH_FAIL(error, PITH_INVALID,
                         "reverse AIS would have to invert the flow, which pith does not do");
    if (data->rows == 0)
        return PITH_FAIL(error, PITH_BAD_DATA, "there are no rows to evaluate");
    pith_chains chains;
    pith_status status = pith_open_chains(model, data, settings->chains ? settings->chains : CHAINS,
                                          settings->seed, false, &chains, error);
    if (status == PITH_OK)
        status = anneal(&chains, settings, result, error);
    pith_close_chains(&chains);
    return status;
}
