#include "infer/encoder_gap.h"

#include <math.h>
#include <string.h>

#define FIRST_RATE 0.2 /* of Adam, in the encoder's deviations; it falls linearly to 0 */

enum { FITTING_STEPS = 100, MEASURING_STEPS = 16 };

pith_row_fits pith_new_row_fits(pith_chains *c)
{
    float *arrays[4];
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        arrays[i] = pool_take(&c->pool, c->most_rows, 2 * c->units * sizeof(float));
    return (pith_row_fits){{arrays[0], arrays[1], arrays[2]},
                           arrays[3],
                           pool_take(&c->pool, c->most_rows, 2 * sizeof(double)),
                           0};
}

/* Standard normals go to `now`, and the fitted posteriors' draws from them to `trial`. They come in
 * opposite pairs, which cancels much of the noise. */
static void draw_fitted(const pith_chain_batch *b, const pith_row_fits *f)
{
    const size_t units = b->all->units, count = b->all->count;
    pith_draw_normals(b, b->now.position);
    for (size_t chain = 0; chain < b->size; chain++) {
        const float *shift = f->fitted.weights + (b->first + chain / count) * 2 * units;
        float *normal = b->now.position + chain * units, *e = b->trial.position + chain * units;
        if (chain % count % 2)
            b->pass->kernels->scale(normal - units, -1, normal, units);
        b->pass->kernels->exp(shift + units, e, units);
        for (size_t i = 0; i < units; i++)
            e[i] = shift[i] + e[i] * normal[i];
    }
}

/* A fitted posterior's loss is the mean of cost(e) + (e^2 - normal^2) / 2 - log-scale. */
static void take_step(const pith_chain_batch *b, void *context)
{
    const pith_row_fits *f = context;
    const size_t units = b->all->units, count = b->all->count;
    const size_t first = b->first * 2 * units, floats = b->pass->rows * 2 * units;
    const pith_trainable fitted = {f->fitted.weights + first, f->fitted.mean + first,
                                   f->fitted.square + first};
    float *gradients = memset(f->gradient + first, 0, floats * sizeof *gradients);
    draw_fitted(b, f);
    pith_find_costs(b, b->trial, true);
    for (size_t chain = 0; chain < b->size; chain++) {
        const size_t row = chain / count * 2 * units;
        for (size_t i = 0, at = chain * units; i < units; i++, at++) {
            const float e = b->trial.position[at], slope = b->trial.gradient[at] + e;
            gradients[row + i] += slope;
            gradients[row + units + i] +=
                slope * (e - fitted.weights[row + i]) - b->now.position[at] * b->now.position[at];
        }
    }
    const double rate = FIRST_RATE * (1 - (double)f->step / FITTING_STEPS);
    const pith_adam_step adam =
        pith_adam_factors(&(pith_adam_args){rate, 0.7, 0.95, 1e-3, 0, f->step + 1});
    b->pass->kernels->adam(&adam, fitted, gradients, floats);
}

/* Both posteriors on the same normals, so that their difference has little noise. */
static void measure(const pith_chain_batch *b, void *context)
{
    const pith_row_fits *f = context;
    const size_t units = b->all->units, count = b->all->count;
    draw_fitted(b, f);
    pith_find_costs(b, b->now, false);
    pith_find_costs(b, b->trial, false);
    for (size_t chain = 0; chain < b->size; chain++) {
        const size_t row = b->first + chain / count;
        const float *log_scale = f->fitted.weights + (2 * row + 1) * units;
        const float *normal = b->now.position + chain * units,
                    *e = b->trial.position + chain * units;
        double gain = (double)b->now.cost[chain] - b->trial.cost[chain];
        for (size_t i = 0; i < units; i++)
            gain += log_scale[i] - (e[i] * e[i] - normal[i] * normal[i]) / 2;
        f->sums[2 * row] += b->now.cost[chain];
        f->sums[2 * row + 1] += gain;
    }
}

pith_status pith_fit_rows(pith_chains *c, pith_row_fits *f, double *loss, double *gap,
                          pith_error *error)
{
    const size_t rows = c->group.count, bytes = rows * 2 * c->units * sizeof(float);
    memset(f->fitted.weights, 0, bytes);
    memset(f->fitted.mean, 0, bytes);
    memset(f->fitted.square, 0, bytes);
    memset(f->sums, 0, rows * 2 * sizeof *f->sums);
    for (f->step = 0; f->step < FITTING_STEPS + MEASURING_STEPS; f->step++)
        PITH_TRY(pith_run_chains(c, f->step < FITTING_STEPS ? take_step : measure, f, error));
    const double draws = (double)c->count * MEASURING_STEPS;
    for (size_t row = 0; row < rows; row++) {
        *loss += f->sums[2 * row] / draws;
        *gap += f->sums[2 * row + 1] / draws;
    }
    return PITH_OK;
}
