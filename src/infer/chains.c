#include "infer/chains.h"

#include "model/blueprint.h"

#include <math.h>
#include <string.h>

#define FIRST_STEP 0.25F
#define WANTED_ACCEPTANCE 0.7F

enum { GROUP_ROUNDS = 4 }; /* of full batches on every thread */

static float *take_floats(pith_chains *c, size_t each)
{
    return pool_take(&c->pool, c->most_rows, each * sizeof(float));
}

static pith_points take_points(pith_chains *c)
{
    return (pith_points){take_floats(c, c->count * c->units), take_floats(c, c->count * c->units),
                         take_floats(c, c->count)};
}

static size_t most_draws(const pith_model *model)
{
    return (model->thread_contexts ? model->thread_contexts : &model->context)->most_draw_rows;
}

pith_status pith_open_chains(pith_model *model, const pith_data *data, size_t count, uint64_t seed,
                             bool with_gaps, pith_chains *c, pith_error *error)
{
    *c = (pith_chains){.units = model->weights->config.latent, .seed = seed};
    if (!pith_can(model, PITH_HAS_POSTERIOR))
        return PITH_FAIL(error, PITH_INVALID,
                         "MCMC explores a VAE's posterior, which model ae does not have");
    PITH_TRY(pith_open_data(model, data, &c->reader, error));
    c->reader.allow_nan |= with_gaps;
    PITH_TRY(pith_check_values(&c->reader, model->context.target.values, error));
    const pith_options options = {.threads = model->team.size,
                                  .cancelled = model->options.cancelled,
                                  .cancelled_user = model->options.cancelled_user};
    PITH_TRY(pith_build((pith_recipe){.source = model, .code_gradient = true, .options = &options},
                        SIZE_MAX, &c->model, error));
    c->count = min_size(count, c->model->context.most_draw_rows);
    const size_t batch_rows = max_size(most_draws(c->model) / c->count, 1);
    c->most_rows = min_size(data->rows, batch_rows * c->model->team.size * GROUP_ROUNDS);
    c->now = take_points(c);
    c->trial = take_points(c);
    c->momentum = take_floats(c, c->count * c->units);
    c->noise = take_floats(c, c->count * c->units);
    c->energy = take_floats(c, c->count);
    c->stride = take_floats(c, c->count);
    c->step = take_floats(c, 1);
    c->accepted = take_floats(c, 1);
    return c->pool.failed ? PITH_OUT_OF_MEMORY(error) : PITH_OK;
}

void pith_close_chains(pith_chains *c)
{
    pool_release(&c->pool);
    pith_destroy(c->model);
}

bool pith_next_group(pith_chains *c)
{
    const size_t first = c->group.first + c->group.count;
    c->group = (span){first, min_size(c->most_rows, c->reader.data.rows - first)};
    c->round = 0;
    for (size_t row = 0; row < c->group.count; row++)
        c->step[row] = FIRST_STEP;
    return c->group.count > 0;
}

/* An encoder that was not made for missing cells sees them as 0, as one that was does. */
static void encode(pith_pass *pass)
{
    const pith_view *target = &pass->context->target;
    const pith_id after_source = pass->graph->values[pass->graph->target].producer + 1;
    const bool fills = pass->reader->allow_nan && !pass->config->missing;
    pith_run_ops(pass, 0, after_source);
    for (size_t row = 0; fills && row < pass->rows; row++)
        pass->kernels->scale(pith_values_at(target, row), 1, pith_values_at(target, row),
                             target->width);
    pith_run_ops(pass, after_source, pass->graph->section_ends[PITH_ENCODER]);
    if (fills)
        pith_run_ops(pass, 0, after_source);
}

static pith_points points_from(pith_points p, size_t chain, size_t units)
{
    return (pith_points){p.position + chain * units, p.gradient + chain * units, p.cost + chain};
}

typedef struct chain_job {
    const pith_chains *chains;
    pith_chain_fn work;
    void *context;
} chain_job;

static void run_batch(const pith_model *model, pith_pass *pass, void *context)
{
    (void)model;
    const chain_job *job = context;
    const pith_chains *c = job->chains;
    const size_t first = (size_t)pass->first_row;
    pass->first_row += c->group.first;
    pass->seed = c->seed;
    pass->step = PITH_EVALUATION_STEP;
    pass->binarize = c->binarize;
    pass->draws = c->count;
    encode(pass);
    pass->step = c->round;
    job->work(&(pith_chain_batch){c, pass, first, pass->rows * c->count,
                                  points_from(c->now, first * c->count, c->units),
                                  points_from(c->trial, first * c->count, c->units),
                                  c->step + first, c->accepted + first},
              job->context);
}

pith_status pith_run_chains(pith_chains *c, pith_chain_fn work, void *context, pith_error *error)
{
    const pith_options *options = &c->model->options;
    if (options->cancelled && options->cancelled(options->cancelled_user))
        return PITH_FAIL(error, PITH_STOPPED, "cancelled");
    c->round++;
    return pith_for_batches(c->model, &(pith_selection){.reader = &c->reader, .rows = c->group},
                            (pith_batch_job){.run = run_batch,
                                             .context = &(chain_job){c, work, context},
                                             .draws = c->count,
                                             .draws_at_once = c->count},
                            error);
}

void pith_draw_normals(const pith_chain_batch *b, float *values)
{
    const size_t each = b->all->count * b->all->units;
    b->pass->kernels->normal(pith_pass_noise(b->pass, PITH_STREAM_MOMENTUM),
                             b->pass->first_row * each, values, b->pass->rows * each);
}

/* A pass has its rows draw by draw. */
static size_t place_in_pass(const pith_chain_batch *b, size_t chain)
{
    return chain % b->all->count * b->pass->rows + chain / b->all->count;
}

void pith_place_codes(const pith_chain_batch *b, const float *position)
{
    const size_t units = b->all->units;
    float *noise = b->all->noise + b->first * b->all->count * units;
    for (size_t chain = 0; chain < b->size; chain++)
        memcpy(noise + place_in_pass(b, chain) * units, position + chain * units,
               units * sizeof *noise);
    b->pass->given_noise = noise;
    pith_run_forward(b->pass, PITH_LATENT, PITH_LATENT);
}

/* The backward pass stops at the posterior's draw, without log q and any exact KL's prior. */
static void take_gradient(const pith_chain_batch *b, size_t chain, pith_points points)
{
    const pith_context *c = b->pass->context;
    const size_t units = b->all->units;
    const float *mean = pith_values_at(&c->posterior, chain / b->all->count);
    const float *by_code = pith_gradient_at(&c->draw, place_in_pass(b, chain));
    const float *e = points.position + chain * units;
    const float draws = (float)b->all->count, prior = c->ratio_terms ? 0 : 1;
    float *gradient = points.gradient + chain * units, *sigma = gradient;
    for (size_t i = 0; i < units; i++)
        sigma[i] = pith_log_sigma(mean[units + i]);
    b->pass->kernels->exp(sigma, sigma, units);
    for (size_t i = 0; i < units; i++)
        gradient[i] = sigma[i] * (draws * by_code[i] + prior * (mean[i] + sigma[i] * e[i])) - e[i];
}

void pith_find_costs(const pith_chain_batch *b, pith_points points, bool with_gradient)
{
    pith_pass *pass = b->pass;
    const pith_context *c = pass->context;
    pass->backward_follows = with_gradient;
    pass->ratio_weight = 1;
    pith_place_codes(b, points.position);
    pith_run_forward(pass, PITH_DECODER, PITH_LIKELIHOOD);
    for (size_t chain = 0; chain < b->size; chain++) {
        const size_t at = place_in_pass(b, chain);
        points.cost[chain] = c->row_loss[at] + c->log_ratio[at];
        c->row_weight[at] = 1 / (float)pass->draws;
    }
    if (!with_gradient)
        return;
    pith_run_backward(pass);
    for (size_t chain = 0; chain < b->size; chain++)
        take_gradient(b, chain, points);
}

static float half_squares(const float *a, const float *b, size_t count)
{
    float sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * a[i] + b[i] * b[i];
    return sum / 2;
}

/* The precisions of two Gaussians mix linearly, and a step goes as one over their root. */
static float step_at(float step, float temperature)
{
    const float ratio = step / PITH_LONGEST_STEP;
    return step / sqrtf(temperature + (1 - temperature) * ratio * ratio);
}

static float uniform_for(const pith_chain_batch *b, size_t chain, unsigned which)
{
    float u;
    b->pass->kernels->uniform(pith_pass_noise(b->pass, PITH_STREAM_ACCEPT),
                              2 * (b->pass->first_row * b->all->count + chain) + which, &u, 1);
    return u;
}

static void copy_point(pith_points to, pith_points from, size_t chain, size_t units)
{
    memcpy(to.position + chain * units, from.position + chain * units, units * sizeof(float));
    memcpy(to.gradient + chain * units, from.gradient + chain * units, units * sizeof(float));
    to.cost[chain] = from.cost[chain];
}

/* A leap is a push by the cost, and then the standard normal's own motion, which is an exact turn.
 * The better the encoder, the less the cost varies, and the longer the leaps can be. */
void pith_move_chains(const pith_chain_batch *b, float temperature, size_t leaps)
{
    const size_t units = b->all->units, count = b->all->count, first = b->first * count;
    const pith_kernels *k = b->pass->kernels;
    float *momentum = b->all->momentum + first * units;
    float *energy = b->all->energy + first, *stride = b->all->stride + first;
    pith_draw_normals(b, momentum);
    for (size_t chain = 0, at = 0; chain < b->size; chain++, at += units) {
        copy_point(b->trial, b->now, chain, units);
        energy[chain] = half_squares(b->now.position + at, momentum + at, units);
        /* Steps of one length could bring a chain back to where it was. */
        stride[chain] =
            step_at(b->step[chain / count], temperature) * (1 + uniform_for(b, chain, 0)) / 2;
    }
    for (size_t leap = 0; leap < leaps; leap++) {
        for (size_t chain = 0, at = 0; chain < b->size; chain++, at += units) {
            const float h = stride[chain], cosine = cosf(h), sine = sinf(h);
            float *e = b->trial.position + at, *p = momentum + at;
            k->add_scaled(b->trial.gradient + at, -temperature * (leap ? h : h / 2), p, units);
            for (size_t i = 0; i < units; i++) {
                const float turned = cosine * e[i] + sine * p[i];
                p[i] = cosine * p[i] - sine * e[i];
                e[i] = turned;
            }
        }
        pith_find_costs(b, b->trial, true);
    }
    memset(b->accepted, 0, b->pass->rows * sizeof *b->accepted);
    for (size_t chain = 0, at = 0; chain < b->size; chain++, at += units) {
        k->add_scaled(b->trial.gradient + at, -temperature * stride[chain] / 2, momentum + at,
                      units);
        const float rise = half_squares(b->trial.position + at, momentum + at, units) -
                           energy[chain] +
                           temperature * (b->trial.cost[chain] - b->now.cost[chain]);
        const float chance = isfinite(rise) ? expf(-fmaxf(rise, 0)) : 0;
        b->accepted[chain / count] += chance / (float)count;
        if (uniform_for(b, chain, 1) < chance)
            copy_point(b->now, b->trial, chain, units);
    }
}

void pith_adapt_steps(const pith_chain_batch *b, size_t moves)
{
    const float rate = 2 / sqrtf((float)moves + 1);
    for (size_t row = 0; row < b->pass->rows; row++)
        b->step[row] = fminf(b->step[row] * expf(rate * (b->accepted[row] - WANTED_ACCEPTANCE)),
                             PITH_LONGEST_STEP);
}
