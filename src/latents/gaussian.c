/* A VAE's latent: a diagonal Gaussian posterior, drawn from by reparameterisation, and its KL from
 * N(0, I). The encoder's output starts with the means and the log-variances. */
#include "graph/builder.h"
#include "graph/share.h"
#include "latents/latent.h"

#include <string.h>

typedef struct latent {
    pith_node node;
    float *sigma; /* [rows][units] */
    float *noise; /* [draws][rows][units] */
} latent;

static pith_posterior posterior_of(const latent *self, size_t row)
{
    size_t units = self->node.out.width;
    const float *mean = pith_values_at(&self->node.in[0], row);
    return (pith_posterior){mean, mean + units, self->sigma + row * units, units};
}

static void make_noise(const latent *self, const pith_pass *pass, size_t draw, span rows)
{
    size_t units = self->node.out.width, at = (draw * pass->rows + rows.first) * units;
    float *noise = self->noise + at;
    if (pass->at_centre) {
        memset(noise, 0, rows.count * units * sizeof *noise);
        return;
    }
    if (pass->given_noise) {
        memcpy(noise, pass->given_noise + at, rows.count * units * sizeof *noise);
        return;
    }
    uint64_t vector = (pass->first_draw + draw) * pass->draw_pitch +
                      (pass->same_draws ? 0 : pass->first_row + rows.first);
    size_t distinct = pass->same_draws ? 1 : rows.count;
    pass->kernels->normal(pith_pass_noise(pass, PITH_STREAM_LATENT), vector * units, noise,
                          distinct * units);
    for (size_t row = distinct; row < rows.count; row++)
        memcpy(noise + row * units, noise, units * sizeof *noise);
}

/* log q(z) of each unit, less a constant that the prior leaves out too. */
static void start_ratio(const pith_posterior *q, const float *noise, float *terms)
{
    for (size_t i = 0; i < q->count; i++) {
        const float log_variance = q->log_variance[i], wild = log_variance - PITH_LOG_VARIANCE_CAP;
        const float spread =
            wild > 0 ? PITH_LOG_VARIANCE_CAP - q->sigma[i] * q->sigma[i] * wild : log_variance;
        terms[i] = -0.5F * (noise[i] * noise[i] + spread);
    }
}

static void draw_codes(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const latent *self = context;
    const pith_context *c = pass->context;
    const size_t units = self->node.out.width;
    for (size_t draw = 0; draw < pass->draws; draw++)
        make_noise(self, pass, draw, rows);
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        pith_posterior q = posterior_of(self, row);
        if (pass->first_draw == 0) /* an estimated KL must not be overwritten */
            pass->kernels->kl(&q, (c->ratio_terms ? c->ratio_terms : c->kl) + row * units);
        for (size_t at = row; at < pass->rows * pass->draws; at += pass->rows) {
            const float *noise = self->noise + at * units;
            c->log_ratio[at] = pass->kernels->draw(&q, noise, pith_values_at(&self->node.out, at));
            if (c->ratio_terms)
                start_ratio(&q, noise, c->ratio_terms + at * units);
        }
    }
}

/* Under importance weighting, the score of q has the same mean as the gradient through z times
 * 1 - row_weight (Tucker et al., 2019), which is far less noisy. */
static pith_draw_weighting weights_of(const pith_pass *pass, size_t at)
{
    const float ratio = pith_ratio_weight(pass, at), beta = pass->ratio_weight;
    const float path = 1 - beta + beta * pass->context->row_weight[at];
    return (pith_draw_weighting){ratio, pass->context->ratio_terms ? 0 : ratio, path,
                                 pass->config->iwae};
}

static void gather_gradients(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const latent *self = context;
    const pith_kernels *k = pass->kernels;
    const pith_view *in = &self->node.in[0];
    const size_t units = self->node.out.width;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        pith_posterior q = posterior_of(self, row);
        float *grad_mu = pith_gradient_at(in, row);
        if (pass->context->ratio_terms)
            memset(grad_mu, 0, in->width * sizeof *grad_mu);
        else
            k->kl_gradient(&q, pass->context->kl_weight, grad_mu, grad_mu + units);
        pith_clear_padding(k, in, row);
        for (size_t at = row; at < pass->rows * pass->draws; at += pass->rows)
            k->draw_gradient(&q, self->noise + at * units, pith_gradient_at(&self->node.out, at),
                             weights_of(pass, at), grad_mu, grad_mu + units);
    }
}

static void for_rows(latent *self, pith_pass *pass, pith_share_fn work)
{
    size_t cost = (self->node.out.width + PITH_BLOCK) * PITH_COST_EXP;
    pith_share_out(pass, pass->rows, 1, mul_sizes(cost, pass->draws), work, self);
}

static void forward(pith_node *node, pith_pass *pass)
{
    for_rows((latent *)node, pass, draw_codes);
}

static void backward(pith_node *node, pith_pass *pass)
{
    for_rows((latent *)node, pass, gather_gradients);
}

static void prepare(pith_node *node, pith_builder *b)
{
    latent *self = (latent *)node;
    const unsigned both = PITH_FORWARD | PITH_BACKWARD;
    const size_t row_bytes = node->out.width * sizeof(float);
    self->sigma =
        pith_borrow(b, "sigma", pith_capacity(b, &node->in[0]), row_bytes, both | PITH_ALL_DRAWS);
    self->noise = pith_borrow(b, "noise", pith_capacity(b, &node->out), row_bytes, both);
}

static const pith_op_kind kind = {.name = "gaussian_draw",
                                  .node_bytes = sizeof(latent),
                                  .prepare = prepare,
                                  .forward = forward,
                                  .backward = backward,
                                  .backward_reads_inputs = true};

pith_id pith_add_gaussian_draw(pith_draft *d, pith_id posterior)
{
    return d->graph.draw = pith_add_op(d, &kind, "latent", posterior, PITH_NONE,
                                       (pith_value){.width = d->config->latent, .per_draw = true});
}

const pith_latent_kind pith_gaussian_latent = {.capabilities = PITH_HAS_POSTERIOR,
                                               .heads = {"encoder.fc_mu", "encoder.fc_logvar"},
                                               .head_count = 2,
                                               .add = pith_add_gaussian_draw};
