/* The Gaussian and Laplace likelihoods, with a scale per feature, one for all, or a fixed one. */
#include "likelihoods/likelihood.h"
#include "likelihoods/row_loss.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct continuous {
    pith_node node;
    bool laplace;
    pith_matrix log_variance;                         /* of width 0 if the scale is fixed */
    float *inverse_scale, *constant, *grad_log_scale; /* [features] */
    float *residuals; /* the outputs, which the kernel replaces with their gradient */
    float *learned;   /* [scales]: exp(parameter) */
} continuous;

static pith_residual residual_of(const continuous *self, span features)
{
    return (pith_residual){self->inverse_scale + features.first, self->constant + features.first,
                           self->laplace, features.count};
}

static float scale_from(const pith_config *c, float learned)
{
    return c->fixed_scale > 0 ? (float)c->fixed_scale : sqrtf((float)c->variance_floor + learned);
}

static void set_scales(const continuous *self, const pith_pass *pass)
{
    const pith_config *c = pass->config;
    const pith_matrix *parameter = &self->log_variance;
    const float log_normaliser = (float)(self->laplace ? M_LN2 : log(2 * M_PI) / 2);
    pass->kernels->exp(parameter->trained.weights, self->learned, parameter->width);
    size_t scales = max_size(parameter->width, 1);
    for (size_t i = 0; i < scales; i++) {
        const float scale = scale_from(c, parameter->width ? self->learned[i] : 0);
        self->inverse_scale[i] = 1 / scale;
        self->constant[i] = logf(scale) + log_normaliser;
    }
    for (size_t i = scales; i < c->features; i++) {
        self->inverse_scale[i] = self->inverse_scale[0];
        self->constant[i] = self->constant[0];
    }
}

static float cost(const pith_node *node, const pith_pass *pass, float *outputs,
                  const float *targets, float *costs)
{
    const pith_residual residual =
        residual_of((const continuous *)node, (span){0, node->in[PITH_TARGETS].width});
    return pass->kernels->residual_loss(&residual, outputs, targets, costs);
}

static void forward(pith_node *node, pith_pass *pass)
{
    set_scales((continuous *)node, pass);
    pith_sum_row_losses(node, pass, PITH_COST_COPY, cost);
}

/* By features, so that each scale's gradient is summed in one order. */
static void differentiate(void *context, pith_pass *pass, span features, unsigned worker)
{
    (void)worker;
    const continuous *self = context;
    const pith_view *outputs = &self->node.in[PITH_OUTPUTS];
    const pith_view *targets = &self->node.in[PITH_TARGETS];
    const pith_residual residual = residual_of(self, features);
    float *sums = memset(self->grad_log_scale + features.first, 0, features.count * sizeof *sums);
    for (size_t at = 0; at < pass->rows * pass->draws; at++)
        pass->kernels->residual_gradient(&residual,
                                         self->residuals + at * outputs->stride + features.first,
                                         pith_values_at(targets, at % pass->rows) + features.first,
                                         pass->context->row_weight[at], sums);
}

static void backward(pith_node *node, pith_pass *pass)
{
    continuous *self = (continuous *)node;
    const pith_view *outputs = &node->in[PITH_OUTPUTS];
    /* With no gradient to write, nothing reads the outputs after this. */
    self->residuals = outputs->gradient ? outputs->gradient : outputs->values;
    if (self->residuals != outputs->values)
        pass->kernels->pack(outputs->values, outputs->stride, pass->rows * pass->draws,
                            outputs->width, self->residuals, outputs->stride);
    const pith_matrix *parameter = &self->log_variance;
    const size_t features = node->in[PITH_TARGETS].width;
    pith_share_out(pass, features, PITH_LINE, pass->rows * pass->draws * PITH_COST_COPY,
                   differentiate, node);
    for (size_t i = 0; parameter->gradient && i < features; i++) {
        size_t scale = parameter->width > 1 ? i : 0;
        float inverse_variance = self->inverse_scale[i] * self->inverse_scale[i];
        parameter->gradient[scale] +=
            self->grad_log_scale[i] * 0.5F * self->learned[scale] * inverse_variance;
    }
}

static void prepare_either(pith_node *node, pith_builder *b, bool laplace)
{
    continuous *self = (continuous *)node;
    const unsigned both = PITH_FORWARD | PITH_BACKWARD;
    const size_t features = node->in[PITH_TARGETS].width;
    self->laplace = laplace;
    if (b->config->fixed_scale == 0)
        self->log_variance = pith_node_matrix(b, 0);
    self->inverse_scale = pith_borrow(b, "inverse_scale", features, sizeof(float), both);
    self->constant = pith_borrow(b, "constant", features, sizeof(float), both);
    self->learned = pith_borrow(b, "learned", self->log_variance.width, sizeof(float), both);
    self->grad_log_scale = pith_borrow(b, "gradient", features, sizeof(float), PITH_BACKWARD);
}

static void prepare_normal(pith_node *node, pith_builder *b) { prepare_either(node, b, false); }
static void prepare_laplace(pith_node *node, pith_builder *b) { prepare_either(node, b, true); }

#define CONTINUOUS(word, preparation)                                                              \
    {                                                                                              \
        .name = (word), .node_bytes = sizeof(continuous), .prepare = (preparation),                \
        .forward = forward, .backward = backward, .backward_reads_inputs = true,                   \
        .fuses_gradient = true                                                                     \
    }

static const pith_op_kind normal = CONTINUOUS("normal_loss", prepare_normal);
static const pith_op_kind laplace = CONTINUOUS("laplace_loss", prepare_laplace);

static double starting_log_variance(const pith_config *config, double mean, double variance)
{
    (void)mean;
    return log(fmax(variance, config->variance_floor));
}

static void add(pith_draft *d, const pith_op_kind *kind, size_t scales, pith_id outputs,
                pith_id targets)
{
    pith_add_op(d, kind, "likelihood", outputs, targets, (pith_value){0});
    if (d->config->fixed_scale > 0)
        return;
    const pith_id id = pith_add_parameter(d, "log_variance", 1, scales);
    d->parameters[id].start_from_data = starting_log_variance;
    /* An autoregressive decoder soon leaves little noise, and its samples show the scale. */
    d->parameters[id].brisk = d->graph.sweeper != PITH_NONE;
    pith_add_tensor(d, "pith.likelihood", "log_variance",
                    pith_vector_tensor(id, (span){0, scales}, 0));
}

static void add_gaussian(pith_draft *d, pith_id outputs, pith_id targets)
{
    add(d, &normal, d->values[targets].width, outputs, targets);
}

static void add_mse(pith_draft *d, pith_id outputs, pith_id targets)
{
    add(d, &normal, 1, outputs, targets);
}

static void add_l1(pith_draft *d, pith_id outputs, pith_id targets)
{
    add(d, &laplace, 1, outputs, targets);
}

static double starting_bias(const pith_config *config, double mean, double variance)
{
    (void)config, (void)variance;
    return mean;
}

static void make_noise(const pith_pass *pass, bool draws, pith_rows noise)
{
    const continuous *self =
        (continuous *)pass->context->nodes[pass->graph->section_ends[PITH_LIKELIHOOD] - 1];
    const pith_matrix *parameter = &self->log_variance;
    for (size_t row = 0; row < noise.count; row++) {
        float *values = memset(noise.values + row * noise.stride, 0, noise.width * sizeof *values);
        if (draws)
            (self->laplace ? pass->kernels->uniform : pass->kernels->normal)(
                pith_pass_noise(pass, PITH_STREAM_VALUES), (pass->first_row + row) * noise.width,
                values, noise.width);
        for (size_t i = 0; draws && self->laplace && i < noise.width; i++)
            values[i] = values[i] < 0.5F ? logf(2 * values[i]) : -logf(2 - 2 * values[i]);
    }
    float scale = scale_from(pass->config, 0);
    for (size_t i = 0; draws && i < noise.width; i++) {
        if (i < parameter->width)
            scale = scale_from(pass->config, expf(parameter->trained.weights[i]));
        for (size_t row = 0; row < noise.count; row++)
            noise.values[row * noise.stride + i] *= scale;
    }
}

#define LIKELIHOOD(adder)                                                                          \
    {                                                                                              \
        .capabilities = PITH_HAS_DENSITY, .low = -FLT_MAX, .high = FLT_MAX, .add = (adder),        \
        .make_noise = make_noise, .starting_bias = starting_bias                                   \
    }

const pith_likelihood_kind pith_gaussian_likelihood = LIKELIHOOD(add_gaussian);
const pith_likelihood_kind pith_mse_likelihood = LIKELIHOOD(add_mse);
const pith_likelihood_kind pith_l1_likelihood = LIKELIHOOD(add_l1);
