/* The Gaussian and Laplace likelihoods, with a scale per feature, one for all, or a fixed one. */
#include "model/likelihood.h"
#include "model/nodes.h"

#include <math.h>
#include <string.h>

typedef struct continuous {
    pith_node node;
    float *inverse_scale, *constant, *by_log_scale; /* [features] */
    float *learned;                                 /* [scales]: exp(parameter) */
} continuous;

static pith_residual residual_of(const continuous *self, const pith_pass *pass, span features)
{
    return (pith_residual){self->inverse_scale + features.first, self->constant + features.first,
                           pass->config->likelihood == PITH_L1, features.count};
}

static void set_scales(const continuous *self, const pith_pass *pass)
{
    const pith_config *c = pass->config;
    const pith_matrix *parameter = &pass->graph->log_variance;
    const float log_normaliser = (float)(c->likelihood == PITH_L1 ? M_LN2 : log(2 * M_PI) / 2);
    pass->kernels->exp(parameter->trained.weights, self->learned, parameter->width);
    size_t scales = max_size(parameter->width, 1);
    for (size_t i = 0; i < scales; i++) {
        float scale = parameter->width ? sqrtf((float)c->variance_floor + self->learned[i])
                                       : (float)c->fixed_scale;
        self->inverse_scale[i] = 1 / scale;
        self->constant[i] = logf(scale) + log_normaliser;
    }
    for (size_t i = scales; i < c->features; i++) {
        self->inverse_scale[i] = self->inverse_scale[0];
        self->constant[i] = self->constant[0];
    }
}

static float cost(void *context, const pith_pass *pass, span columns, float *outputs,
                  const float *targets, float *costs)
{
    const pith_residual residual = residual_of(context, pass, columns);
    return pass->kernels->residual_loss(&residual, outputs, targets, costs);
}

static void forward(pith_node *node, pith_pass *pass)
{
    set_scales((continuous *)node, pass);
    pith_score_output(pass, PITH_COST_COPY, cost, node);
}

/* By features, so that each scale's gradient is summed in one order. */
static void differentiate(void *context, pith_pass *pass, span features, unsigned worker)
{
    (void)worker;
    const continuous *self = context;
    const pith_graph *g = pass->graph;
    const pith_residual residual = residual_of(self, pass, features);
    float *sums = memset(self->by_log_scale + features.first, 0, features.count * sizeof *sums);
    for (size_t at = 0; at < pass->rows * pass->draws; at++)
        pass->kernels->residual_gradient(
            &residual, pith_gradient_at(&g->output, at) + features.first,
            pith_values_at(&g->target, at % pass->rows) + features.first, g->row_weight[at], sums);
}

static void backward(pith_node *node, pith_pass *pass)
{
    const continuous *self = (continuous *)node;
    const pith_matrix *parameter = &pass->graph->log_variance;
    const size_t features = pass->graph->target.width;
    pith_share_out(pass, features, PITH_LINE, pass->rows * pass->draws * PITH_COST_COPY,
                   differentiate, node);
    for (size_t i = 0; parameter->width && i < features; i++) {
        size_t scale = parameter->width > 1 ? i : 0;
        float inverse_variance = self->inverse_scale[i] * self->inverse_scale[i];
        parameter->gradient[scale] +=
            self->by_log_scale[i] * 0.5F * self->learned[scale] * inverse_variance;
    }
}

void pith_add_continuous(pith_builder *b)
{
    const pith_config *c = b->config;
    const unsigned stages = PITH_FORWARD | PITH_BACKWARD;
    const char *name = "likelihood";
    size_t scales = c->likelihood == PITH_GAUSSIAN ? c->features : 1;
    continuous self = {.node = {forward, backward}};
    self.inverse_scale = pith_borrow(b, name, "inverse_scale", c->features, sizeof(float), stages);
    self.constant = pith_borrow(b, name, "constant", c->features, sizeof(float), stages);
    self.learned = pith_borrow(b, name, "learned", scales, sizeof(float), stages);
    self.by_log_scale = pith_borrow(b, name, "gradient", c->features, sizeof(float), PITH_BACKWARD);
    if (c->fixed_scale == 0) {
        b->graph.log_variance = pith_new_matrix(b, name, "log_variance", 1, scales, true);
        pith_name_parameter(b, "pith.likelihood", "log_variance",
                            pith_vector_parameter(b->graph.log_variance, (span){0, scales}, 0));
    }
    pith_add_node(b, name, &self.node, sizeof self);
}
