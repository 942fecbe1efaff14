/* The Bernoulli likelihood, on logits. When fused, the forward pass gives the loss and turns the
 * logits into their gradient, from one exponential. */
#include "likelihoods/likelihood.h"
#include "likelihoods/row_loss.h"

#include <float.h>
#include <math.h>

static bool is_fused(const pith_node *node)
{
    return node->in[PITH_OUTPUTS].gradient == node->in[PITH_OUTPUTS].values;
}

static float cost(const pith_node *node, const pith_pass *pass, float *logits, const float *targets,
                  float *costs)
{
    float weight = pass->uneven_weights ? 1 : 1 / (float)pass->draws;
    float *gradient = pass->backward_follows && is_fused(node) ? logits : NULL;
    return pass->kernels->bernoulli_loss(logits, targets, weight, gradient, costs,
                                         node->in[PITH_TARGETS].width);
}

static void forward(pith_node *node, pith_pass *pass)
{
    pith_sum_row_losses(node, pass, PITH_COST_EXP, cost);
}

static void weigh_columns(void *context, pith_pass *pass, span columns, unsigned worker)
{
    (void)worker;
    const pith_view *logits = context;
    for (size_t at = 0; at < pass->rows * pass->draws; at++) {
        float *gradient = pith_gradient_at(logits, at) + columns.first;
        pass->kernels->scale(gradient, pass->context->row_weight[at], gradient, columns.count);
    }
}

static void differentiate(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const pith_node *node = context;
    const pith_view *logits = &node->in[PITH_OUTPUTS], *targets = &node->in[PITH_TARGETS];
    for (size_t at = rows.first; at < rows.first + rows.count; at++) {
        pass->kernels->bernoulli_loss(
            pith_values_at(logits, at), pith_values_at(targets, at % pass->rows),
            pass->context->row_weight[at], pith_gradient_at(logits, at), NULL, logits->width);
        pith_clear_padding(pass->kernels, logits, at);
    }
}

static void backward(pith_node *node, pith_pass *pass)
{
    pith_view *logits = &node->in[PITH_OUTPUTS];
    if (!is_fused(node))
        pith_share_rows(pass, logits, PITH_COST_EXP, differentiate, node);
    else if (pass->uneven_weights) /* which the forward pass could not know yet */
        pith_share_out(pass, logits->width, PITH_LINE, pass->rows * pass->draws * PITH_COST_COPY,
                       weigh_columns, logits);
}

static const pith_op_kind kind = {.name = "bernoulli_loss",
                                  .forward = forward,
                                  .backward = backward,
                                  .backward_reads_inputs = true,
                                  .fuses_gradient = true};

static void add(pith_draft *d, pith_id logits, pith_id targets)
{
    pith_add_op(d, &kind, "likelihood", logits, targets, (pith_value){0});
}

static void to_means(const pith_pass *pass, float *logits, size_t count)
{
    pass->kernels->activate(PITH_SIGMOID, logits, logits, count);
}

static void make_noise(const pith_pass *pass, bool draws, pith_rows noise)
{
    for (size_t row = 0; row < noise.count; row++) {
        float *values = noise.values + row * noise.stride;
        if (draws)
            pass->kernels->uniform(pith_pass_noise(pass, PITH_STREAM_VALUES),
                                   (pass->first_row + row) * noise.width, values, noise.width);
        for (size_t i = 0; !draws && i < noise.width; i++)
            values[i] = 0.5F;
    }
}

static double starting_bias(const pith_config *config, double mean, double variance)
{
    (void)config, (void)variance;
    double share = fmin(fmax(mean, 1e-3), 1 - 1e-3);
    return log(share / (1 - share));
}

const pith_likelihood_kind pith_bernoulli_likelihood = {
    .low = 0,
    .high = 1 + 2 * FLT_EPSILON, /* full intensity may round up when it is scaled */
    .add = add,
    .to_means = to_means,
    .make_noise = make_noise,
    .starting_bias = starting_bias};
