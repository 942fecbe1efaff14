/* Batch normalisation: each channel is standardised by its mean and variance over the batch's rows,
 * draws and pixels in training, and by running averages of those otherwise. */
#include "layers/norm.h"

#include <math.h>
#include <string.h>

#define MOMENTUM 0.1F /* a batch's share in the running statistics */

enum { RUNNING_MEAN = PITH_BIAS + 1, RUNNING_VARIANCE };

typedef struct batch_norm {
    pith_norm_node base;
    float *running_mean, *running_variance;
    float *mean, *variance, *scale; /* [channels] of this pass */
} batch_norm;

/* A frozen layer stays the function that it is in evaluation. So does any layer on a single row,
 * which says nothing of how rows vary. */
static bool uses_batch(const batch_norm *self, const pith_pass *pass)
{
    return pass->training && pass->rows > 1 &&
           self->base.node.updates[PITH_WEIGHT] != PITH_UPDATE_FROZEN;
}

static float values_per_channel(const batch_norm *self, const pith_pass *pass)
{
    const size_t pixels = self->base.norm.count / self->base.norm.channels;
    return (float)pith_view_rows(&self->base.node.out, pass) * (float)pixels;
}

static void add_moments(const pith_norm_node *base, const pith_pass *pass, size_t row, float *sums,
                        float *squares)
{
    pass->kernels->norm_sums(&base->norm, pith_values_at(&base->node.in[0], row), NULL, sums,
                             squares);
}

/* The mean first, so that a large one does not swamp the variance. */
static void measure_batch(batch_norm *self, pith_pass *pass)
{
    const size_t channels = self->base.norm.channels;
    const float share = 1 / values_per_channel(self, pass);
    for (size_t c = 0; c < channels; c++) {
        self->mean[c] = self->variance[c] = 0;
        self->scale[c] = 1;
    }
    pith_sum_norm_rows(&self->base, pass, add_moments);
    pass->kernels->add_scaled(self->base.sums, share, self->mean, channels);
    pith_sum_norm_rows(&self->base, pass, add_moments);
    pass->kernels->add_scaled(self->base.products, share, self->variance, channels);
}

static void forward_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const pith_norm_node *base = context;
    for (size_t row = rows.first; row < rows.first + rows.count; row++)
        pith_norm_forward_row(base, pass, &base->norm, row);
}

static void forward(pith_node *node, pith_pass *pass)
{
    batch_norm *self = (batch_norm *)node;
    const size_t channels = self->base.norm.channels;
    if (uses_batch(self, pass)) {
        measure_batch(self, pass);
    } else {
        memcpy(self->mean, self->running_mean, channels * sizeof(float));
        memcpy(self->variance, self->running_variance, channels * sizeof(float));
    }
    for (size_t c = 0; c < channels; c++)
        self->scale[c] = 1 / sqrtf(self->variance[c] + PITH_NORM_EPSILON);
    pith_share_rows(pass, &node->out, PITH_COST_COPY, forward_rows, node);
}

static void update_running_statistics(const batch_norm *self, const pith_pass *pass)
{
    const float count = values_per_channel(self, pass), unbias = count / (count - 1);
    for (size_t c = 0; c < self->base.norm.channels; c++) {
        self->running_mean[c] += MOMENTUM * (self->mean[c] - self->running_mean[c]);
        self->running_variance[c] +=
            MOMENTUM * (self->variance[c] * unbias - self->running_variance[c]);
    }
}

static void add_gradients(const pith_norm_node *base, const pith_pass *pass, size_t row,
                          float *sums, float *products)
{
    pass->kernels->norm_sums(&base->norm, pith_values_at(&base->node.in[0], row),
                             pith_gradient_at(&base->node.out, row), sums, products);
}

static void backward_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const pith_norm_node *base = context;
    for (size_t row = rows.first; row < rows.first + rows.count; row++)
        pith_norm_backward_row(base, pass, &base->norm, base->sums, base->products, row);
}

static void backward(pith_node *node, pith_pass *pass)
{
    batch_norm *self = (batch_norm *)node;
    pith_norm_node *base = &self->base;
    pith_sum_norm_rows(base, pass, add_gradients);
    pith_add_norm_gradients(base, pass);
    /* The sums become the part of the gradient that flows through the batch's statistics. */
    const float share = uses_batch(self, pass) ? 1 / values_per_channel(self, pass) : 0;
    for (size_t c = 0; c < base->norm.channels; c++) {
        base->sums[c] *= base->norm.weight[c] * share;
        base->products[c] *= base->norm.weight[c] * share;
    }
    pith_share_rows(pass, &node->out, PITH_COST_COPY, backward_rows, node);
    /* Not in the forward pass, whose loss may yet turn out not to be finite. */
    if (uses_batch(self, pass) && pass->adam)
        update_running_statistics(self, pass);
}

static void prepare(pith_node *node, pith_builder *b)
{
    batch_norm *self = (batch_norm *)node;
    const unsigned both = PITH_FORWARD | PITH_BACKWARD;
    pith_prepare_norm(&self->base, b, node->lowered.backward_in == PITH_NONE ? 0 : both);
    pith_norm *norm = &self->base.norm;
    self->running_mean = pith_node_matrix(b, RUNNING_MEAN).trained.weights;
    self->running_variance = pith_node_matrix(b, RUNNING_VARIANCE).trained.weights;
    norm->mean = self->mean = pith_borrow(b, "mean", norm->channels, sizeof(float), both);
    norm->scale = self->scale = pith_borrow(b, "scale", norm->channels, sizeof(float), both);
    self->variance = pith_borrow(b, "variance", norm->channels, sizeof(float), both);
}

static const pith_op_kind kind = {.name = "batch_norm",
                                  .node_bytes = sizeof(batch_norm),
                                  .prepare = prepare,
                                  .forward = forward,
                                  .backward = backward,
                                  .backward_reads_inputs = true,
                                  .fuses_activation = true};

pith_id pith_add_batch_norm(pith_draft *d, const char *name, pith_id input)
{
    const pith_id output = pith_add_norm(d, &kind, name, input);
    d->parameters[pith_add_norm_vector(d, "running_mean", 0)].frozen = true;
    d->parameters[pith_add_norm_vector(d, "running_var", 1)].frozen = true;
    return output;
}
