/* A learned mixture of diagonal Gaussians. A component's cost is linear in the powers of the code,
 * [z * z, z, 1], so all of the work is products.
 *
 * With r the components' responsibilities for z,
 *   -log p(z) = sum r * (the component's cost) + sum r * log(r / its weight).
 * The first sum has a term for each unit. The units share the second equally. */
#include "graph/builder.h"
#include "graph/share.h"
#include "latents/latent.h"

#include <math.h>
#include <string.h>

#define VARIANCE_FLOOR 1e-3F /* with less, the expanded squares would cancel */

enum { LOGITS, MEANS, LOG_VARIANCES };
enum { POWERS = 3 };

typedef struct mixture {
    pith_node node;
    pith_matrix parameters[3];
    size_t components, units;
    size_t across, along; /* strides of rows with a float for each component, and each power */

    float *factors;     /* [components][along] of the powers in each component's cost */
    float *transposed;  /* [POWERS * units][across] the same, negated */
    float *log_weights; /* [across] */
    float *powers;      /* [draws][rows][along] */
    float *shares;      /* [draws][rows][across] the responsibilities */
    float *blend;       /* [draws][rows][along] the factors, averaged by those */
    float *sums;        /* [components][along] the gradient by the factors */
} mixture;

static float variance_of(float log_variance) { return VARIANCE_FLOOR + expf(log_variance); }

static float log_sum_exp(const float *x, size_t count)
{
    float most = x[0], sum = 0;
    for (size_t i = 1; i < count; i++)
        most = x[i] > most ? x[i] : most;
    for (size_t i = 0; i < count; i++)
        sum += expf(x[i] - most);
    return most + logf(sum);
}

static void find_factors(void *context, pith_pass *pass, span components, unsigned worker)
{
    (void)pass, (void)worker;
    const mixture *m = context;
    const pith_matrix *means = &m->parameters[MEANS];
    for (size_t k = components.first; k < components.first + components.count; k++) {
        float *factors = m->factors + k * m->along;
        memset(factors + POWERS * m->units, 0, (m->along - POWERS * m->units) * sizeof *factors);
        for (size_t j = 0; j < m->units; j++) {
            const size_t at = pith_element(means, k, j);
            const float mean = means->trained.weights[at];
            const float variance = variance_of(m->parameters[LOG_VARIANCES].trained.weights[at]);
            factors[j] = 0.5F / variance;
            factors[m->units + j] = -mean / variance;
            factors[2 * m->units + j] = 0.5F * (mean * mean / variance + logf(variance));
        }
    }
}

/* Turns log(weight) - cost of each component into its responsibility. Returns -log p(z). */
static float share_out(const pith_kernels *kernels, float *shares, size_t count)
{
    float most = shares[0], sum = 0;
    for (size_t k = 1; k < count; k++)
        most = shares[k] > most ? shares[k] : most;
    for (size_t k = 0; k < count; k++)
        shares[k] -= most;
    kernels->exp(shares, shares, count);
    for (size_t k = 0; k < count; k++)
        sum += shares[k];
    kernels->scale(shares, 1 / sum, shares, count);
    return -most - logf(sum);
}

static void score_draws(const mixture *m, const pith_pass *pass, span rows)
{
    const pith_kernels *kernels = pass->kernels;
    const size_t units = m->units, end = rows.first + rows.count;
    for (size_t at = rows.first; at < end; at++) {
        const float *z = pith_values_at(&m->node.in[0], at);
        float *powers = memset(m->powers + at * m->along, 0, m->along * sizeof *powers);
        for (size_t j = 0; j < units; j++) {
            powers[j] = z[j] * z[j];
            powers[units + j] = z[j];
            powers[2 * units + j] = 1;
        }
    }
    float *shares = m->shares + rows.first * m->across, *totals = pass->context->log_ratio;
    kernels->product(&(pith_product){rows.count, POWERS * units, m->components,
                                     m->powers + rows.first * m->along, m->along, 1, m->transposed,
                                     m->across, m->log_weights, 0, .c = shares, m->across});
    for (size_t at = rows.first; at < end; at++)
        totals[at] = share_out(kernels, m->shares + at * m->across, m->components);
    kernels->product(&(pith_product){rows.count, m->components, POWERS * units, shares, m->across,
                                     1, m->factors, m->along, .c = m->blend + rows.first * m->along,
                                     m->along});
    for (size_t at = rows.first; at < end; at++) {
        const float *z = pith_values_at(&m->node.in[0], at), *blend = m->blend + at * m->along;
        float *terms = pass->context->ratio_terms + at * units, rest = totals[at];
        for (size_t j = 0; j < units; j++) {
            const float cost = (blend[j] * z[j] + blend[units + j]) * z[j] + blend[2 * units + j];
            terms[j] += cost;
            rest -= cost;
        }
        for (size_t j = 0; j < units; j++)
            terms[j] += rest / (float)units;
    }
}

static void score_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    if (rows.count == pass->rows)
        score_draws(context, pass, (span){0, pass->rows * pass->draws});
    for (size_t draw = 0; rows.count < pass->rows && draw < pass->draws; draw++)
        score_draws(context, pass, (span){draw * pass->rows + rows.first, rows.count});
    pith_estimate_kl(pass, rows);
}

static void forward(pith_node *node, pith_pass *pass)
{
    mixture *m = (mixture *)node;
    if (pass->at_centre)
        return;
    const float *logits = m->parameters[LOGITS].trained.weights;
    const float normaliser = log_sum_exp(logits, m->components);
    for (size_t k = 0; k < m->components; k++)
        m->log_weights[k] = logits[k] - normaliser;
    pith_share_out(pass, m->components, 1, m->units * 4 * PITH_COST_EXP, find_factors, m);
    const size_t floats = POWERS * m->units * m->across;
    pass->kernels->transpose(m->factors, m->along, m->components, POWERS * m->units, m->transposed,
                             m->across);
    pass->kernels->scale(m->transposed, -1, m->transposed, floats);
    pith_share_out(pass, pass->rows, 1, mul_sizes(pass->draws, 2 * floats), score_rows, m);
}

/* Writes the code's gradient, and weighs the responsibilities for what follows. */
static void weigh_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const mixture *m = context;
    const pith_view *codes = &m->node.in[0];
    for (size_t at = rows.first; at < rows.first + rows.count; at++) {
        const float weight = pith_ratio_weight(pass, at), *blend = m->blend + at * m->along;
        float *shares = m->shares + at * m->across;
        pass->kernels->scale(shares, weight, shares, m->components);
        if (!codes->gradient)
            continue;
        const float *z = pith_values_at(codes, at);
        float *gradient = pith_gradient_at(codes, at);
        for (size_t j = 0; j < m->units; j++)
            gradient[j] = weight * (2 * blend[j] * z[j] + blend[m->units + j]);
        pith_clear_padding(pass->kernels, codes, at);
    }
}

static void add_gradients(void *context, pith_pass *pass, span components, unsigned worker)
{
    (void)worker;
    const mixture *m = context;
    const pith_matrix *means = &m->parameters[MEANS], *spreads = &m->parameters[LOG_VARIANCES];
    pass->kernels->product(&(pith_product){
        components.count, pass->rows * pass->draws, POWERS * m->units, m->shares + components.first,
        1, m->across, m->powers, m->along, .c = m->sums + components.first * m->along, m->along});
    for (size_t k = components.first; k < components.first + components.count; k++) {
        const float *squares = m->sums + k * m->along, *sums = squares + m->units;
        const float count = sums[m->units];
        for (size_t j = 0; j < m->units; j++) {
            const size_t at = pith_element(means, k, j);
            const float mean = means->trained.weights[at];
            const float precision = 2 * m->factors[k * m->along + j];
            const float scatter = squares[j] + mean * (mean * count - 2 * sums[j]);
            means->gradient[at] += (mean * count - sums[j]) * precision;
            spreads->gradient[at] +=
                0.5F * (count - scatter * precision) * (1 - VARIANCE_FLOOR * precision);
        }
    }
}

static void backward(pith_node *node, pith_pass *pass)
{
    mixture *m = (mixture *)node;
    const size_t rows = pass->rows * pass->draws;
    pith_share_out(pass, rows, 1, (m->components + m->units) * PITH_COST_COPY, weigh_rows, m);
    float *grad_logits = m->parameters[LOGITS].gradient, total = 0;
    if (!grad_logits)
        return;
    pith_share_out(pass, m->components, 1, mul_sizes(rows, m->along), add_gradients, m);
    const float *counts = m->sums + 2 * m->units;
    for (size_t k = 0; k < m->components; k++)
        total += counts[k * m->along];
    for (size_t k = 0; k < m->components; k++)
        grad_logits[k] += total * expf(m->log_weights[k]) - counts[k * m->along];
}

static void prepare(pith_node *node, pith_builder *b)
{
    mixture *m = (mixture *)node;
    const unsigned both = PITH_FORWARD | PITH_BACKWARD;
    const size_t rows = pith_capacity(b, &node->in[0]);
    for (size_t i = 0; i < COUNT_OF(m->parameters); i++)
        m->parameters[i] = pith_node_matrix(b, i);
    m->components = m->parameters[MEANS].depth;
    m->units = m->parameters[MEANS].width;
    m->across = pith_row_stride(m->components);
    m->along = pith_row_stride(POWERS * m->units);
    const size_t across = m->across * sizeof(float), along = m->along * sizeof(float);
    m->factors = pith_borrow(b, "factors", m->components, along, both);
    m->transposed = pith_borrow(b, "transposed", POWERS * m->units, across, PITH_FORWARD);
    m->log_weights = pith_borrow(b, "log_weights", 1, across, both);
    m->powers = pith_borrow(b, "powers", rows, along, both);
    m->shares = pith_borrow(b, "shares", rows, across, both);
    m->blend = pith_borrow(b, "blend", rows, along, both);
    m->sums = pith_borrow(b, "sums", m->components, along, PITH_BACKWARD);
}

static const pith_op_kind kind = {.name = "mixture_prior",
                                  .node_bytes = sizeof(mixture),
                                  .prepare = prepare,
                                  .forward = forward,
                                  .backward = backward,
                                  .backward_reads_inputs = true};

static void add(pith_draft *d, pith_id code)
{
    const size_t components = d->config->prior_components, units = d->config->latent;
    pith_add_op(d, &kind, "prior", code, PITH_NONE, (pith_value){0});
    d->graph.prior = d->graph.op_count - 1;
    const pith_id logits = pith_add_parameter(d, "logits", 1, components);
    const pith_id means = pith_add_parameter(d, "means", components, units);
    const pith_id spreads = pith_add_parameter(d, "log_variances", components, units);
    d->parameters[logits].brisk = d->parameters[means].brisk = d->parameters[spreads].brisk = true;
    pith_add_tensor(d, "prior", "logits", pith_vector_tensor(logits, (span){0, components}, 0));
    pith_add_tensor(d, "prior", "means", pith_matrix_tensor(d, means, 1));
    pith_add_tensor(d, "prior", "log_variances", pith_matrix_tensor(d, spreads, 0));
    d->graph.multiply_adds =
        add_sizes(d->graph.multiply_adds, mul_sizes(components, units * 2 * POWERS));
}

static void draw(const pith_pass *pass, pith_rows codes)
{
    const mixture *m = (const mixture *)pass->context->nodes[pass->graph->prior];
    const pith_matrix *means = &m->parameters[MEANS];
    const float *logits = m->parameters[LOGITS].trained.weights;
    const float normaliser = log_sum_exp(logits, m->components);
    pith_normal_prior.draw(pass, codes);
    for (size_t row = 0; row < codes.count; row++) {
        float left, *z = codes.values + row * codes.stride;
        pass->kernels->uniform(pith_pass_noise(pass, PITH_STREAM_COMPONENT), pass->first_row + row,
                               &left, 1);
        size_t k = 0;
        while (k + 1 < m->components && (left -= expf(logits[k] - normaliser)) > 0)
            k++;
        for (size_t j = 0; j < m->units; j++) {
            const size_t at = pith_element(means, k, j);
            z[j] = means->trained.weights[at] +
                   z[j] * sqrtf(variance_of(m->parameters[LOG_VARIANCES].trained.weights[at]));
        }
    }
}

const pith_prior_kind pith_mixture_prior = {
    .capabilities = PITH_HAS_PRIOR, .add = add, .draw = draw};
