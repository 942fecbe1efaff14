/* Anomaly scores, and their threshold. */
#include "base/error.h"
#include "infer/batches.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct scoring {
    float *scores;
    float *excess;       /* [rows][features], or NULL */
    float *batch_costs;  /* while calibrating, [most_rows][features] to sum into: */
    double *cost, *seen; /* [features] */
} scoring;

static size_t score_draws(const pith_model *model)
{
    return model->config.model == PITH_VAE ? PITH_SCORE_DRAWS : 1;
}

/* Returns each row's NLL. Unless NULL, costs[rows][features] gets the means over the draws. */
static const double *run_fixed_draws(pith_model *model, pith_pass *pass, float *costs)
{
    const size_t draws = score_draws(model), count = pass->rows * model->config.features;
    double reconstruction = 0;
    pass->same_draws = true;
    pass->draw_pitch = 1;
    pass->costs = costs ? memset(costs, 0, count * sizeof *costs) : NULL;
    const double *nll = pith_importance_sample(model, pass, draws, &reconstruction);
    for (size_t i = 0; costs && i < count; i++)
        costs[i] /= (float)draws;
    return nll;
}

static void score_batch(pith_model *model, pith_pass *pass, void *context)
{
    const scoring *s = context;
    const size_t features = model->config.features, first = (size_t)pass->first_row;
    float *excess = s->excess ? s->excess + first * features : NULL;
    const double *nll = run_fixed_draws(model, pass, excess);
    for (size_t row = 0; row < pass->rows; row++) {
        const float *target = pith_values_at(&model->graph.target, row);
        double score = nll[row];
        size_t missing = 0;
        for (size_t j = 0; j < features; j++) {
            if (isnan(target[j])) {
                score += model->usual_cost[j];
                missing++;
            } else if (excess) {
                float *cost = &excess[row * features + j];
                *cost = isnan(*cost) ? INFINITY : *cost - model->usual_cost[j];
            }
        }
        s->scores[first + row] = missing == features ? NAN : (float)score;
    }
}

static pith_status run(pith_model *model, const pith_reader *reader, pith_batch_fn batch,
                       scoring *s, pith_error *error)
{
    pith_selection all = pith_all_rows(reader);
    return pith_for_batches(model, &all, score_draws(model), batch, s, error);
}

pith_status pith_score(pith_model *model, const pith_data *data, float *scores, float *excess,
                       pith_error *error)
{
    pith_reader reader;
    PITH_TRY(pith_open_data(model, data, &reader, error));
    return run(model, &reader, score_batch, &(scoring){.scores = scores, .excess = excess}, error);
}

static void sum_costs(pith_model *model, pith_pass *pass, void *context)
{
    const scoring *s = context;
    const size_t features = model->config.features;
    run_fixed_draws(model, pass, s->batch_costs);
    for (size_t row = 0; row < pass->rows; row++) {
        const float *target = pith_values_at(&model->graph.target, row);
        const float *costs = s->batch_costs + row * features;
        for (size_t j = 0; j < features; j++) {
            if (!isnan(target[j]) && isfinite(costs[j])) {
                s->cost[j] += costs[j];
                s->seen[j]++;
            }
        }
    }
}

static int ascending(const void *a, const void *b)
{
    float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

/* A fresh normal row passes the k-th of n sorted scores with probability 1 - k / (n + 1). */
static pith_calibration find_threshold(float *scores, size_t count, double false_alarms)
{
    size_t n = 0;
    for (size_t i = 0; i < count; i++) {
        if (isfinite(scores[i]))
            scores[n++] = scores[i];
    }
    if (n == 0)
        return (pith_calibration){0};
    qsort(scores, n, sizeof *scores, ascending);
    double rate = fmax(false_alarms, 1 / (double)(n + 1));
    double place = fmin(fmax((double)(n + 1) * (1 - rate), 1), (double)n) - 1;
    size_t below = (size_t)place, above = min_size(below + 1, n - 1);
    double gap = (double)scores[above] - scores[below];
    return (pith_calibration){scores[below] + (place - (double)below) * gap, rate, n, false_alarms,
                              PITH_FROM_GIVEN};
}

static pith_status calibrate(pith_model *model, const pith_reader *reader, scoring *s,
                             double false_alarms, pith_error *error)
{
    const size_t features = model->config.features;
    s->cost = memset(model->per_feature, 0, 2 * features * sizeof *s->cost);
    s->seen = s->cost + features;
    PITH_TRY(run(model, reader, sum_costs, s, error));
    for (size_t j = 0; j < features; j++)
        model->usual_cost[j] = (float)(s->cost[j] / fmax(s->seen[j], 1));
    PITH_TRY(run(model, reader, score_batch, s, error));
    model->state.calibration = find_threshold(s->scores, reader->data.rows, false_alarms);
    if (model->state.calibration.rows == 0)
        return PITH_FAIL(error, PITH_BAD_DATA, "there are no rows to set a threshold on");
    return PITH_OK;
}

pith_status pith_calibrate(pith_model *model, const pith_data *held_out, double false_alarms,
                           pith_error *error)
{
    if (!(false_alarms > 0 && false_alarms < 1))
        return PITH_FAIL(error, PITH_INVALID, "false-alarms is %g; it must lie between 0 and 1",
                         false_alarms);
    pith_reader reader;
    PITH_TRY(pith_open_checked_data(model, held_out, &reader, error));
    size_t batch_floats = model->graph.most_rows * model->config.features;
    float *memory = calloc(add_sizes(batch_floats, held_out->rows), sizeof *memory);
    if (!memory)
        return PITH_FAIL(error, PITH_NO_MEMORY, "no memory for %zu scores", held_out->rows);
    scoring s = {.batch_costs = memory, .scores = memory + batch_floats};
    pith_status status = calibrate(model, &reader, &s, false_alarms, error);
    free(memory);
    return status;
}

pith_calibration pith_get_calibration(const pith_model *model) { return model->state.calibration; }
